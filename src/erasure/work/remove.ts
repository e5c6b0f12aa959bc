import { ObjectsUncertain } from '../../stores/errors.ts';
import { Doubts } from '../../stores/objects/doubts.ts';
import type { Found, ObjectStore } from '../../stores/objects/object-store.ts';
import type { Connection } from '../../stores/postgres/connection.ts';
import type { Job } from './job.ts';
import { Pacer } from './pacer.ts';

/** Each is a call of its own, which may take ten seconds however quick the last one was. */
const callsPerBatch = 16;
const pulseMs = 20_000;

const pacers = new WeakMap<Job, Map<ObjectStore, Pacer>>();

/** 300 keys at first, and then as many as the store deletes in three seconds. */
const pacerOf = (job: Job, store: ObjectStore): Pacer =>
  pacers.getOrInsert(job, new Map()).getOrInsertComputed(store, () => new Pacer(5, 60));

/** The server ends a transaction that stays idle, and its locks with it. That is meant for a worker that has frozen. */
async function keepingAlive(connection: Connection, work: () => Promise<void>): Promise<void> {
  const pulse = setInterval(() => void connection.tidy('select'), pulseMs);
  await work().finally(() => clearInterval(pulse));
}

interface Removal {
  readonly name: string;
  readonly store: ObjectStore;
  /** The PostgreSQL store whose batches a hold waits for. */
  readonly database: string;
  /** These two run within each batch: one picks the keys that may still go, and one hears that they have. */
  readonly choose: (keys: string[]) => Promise<string[]>;
  readonly confirm: (keys: string[]) => Promise<void>;
}

/** Purges in batches of a few seconds, so that a hold never waits long. A key's versions stay in one batch. */
export async function removeInBatches(job: Job, items: readonly Found[], removal: Removal): Promise<void> {
  const { name, store, database, choose, confirm } = removal;
  const byKey = Map.groupBy(items, ({ key }) => key);
  const waiting = [...byKey.keys()];
  const pacer = pacerOf(job, store);
  const doubts = new Doubts(name);
  while (waiting.length > 0) {
    const next = waiting.splice(0, store.listable ? pacer.rows : callsPerBatch);
    await job.batch(database, async () => {
      const keys = await choose(next);
      const started = performance.now();
      try {
        await keepingAlive(job.connection(database), () => store.purge(keys.flatMap((key) => byKey.get(key)!)));
      } catch (error) {
        if (!(error instanceof ObjectsUncertain)) throw error;
        for (const key of error.keys) doubts.add(key, error.reason);
      }
      pacer.observe(keys.length, performance.now() - started);
      await confirm(keys.filter((key) => !doubts.has(key)));
      return [];
    });
  }
  doubts.raise();
}
