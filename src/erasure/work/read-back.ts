import { Blocked } from '../blocked.ts';
import type { Unit } from '../plan/plan.ts';
import type { Residue } from '../run.ts';
import type { Job } from './job.ts';
import { probe } from './probe.ts';
import { inspectPlaces, storedPlaces, type PlacePage } from './purge.ts';

export const maxPasses = 5;

export interface Reading {
  /** The units that have something left to do. */
  readonly units: readonly Unit[];
  /** For each scope and object store with bytes left, the first page at which they were seen. */
  readonly places: readonly PlacePage[];
  /** The keys that are kept because someone else's row names them, by the page's database and rule. */
  readonly shared: ReadonlyMap<string, { database: string; keys: ReadonlySet<string> }>;
}

async function hasStoredWork(job: Job, unit: Unit): Promise<boolean> {
  for (const { rule } of unit.operations) {
    for await (const page of job.pagesOf(rule)) if ((await probe(job, [unit], 1, page)).get(unit)) return true;
  }
  return false;
}

/** Reads every place again: the rules' matches, the stored keys of parents, and the stored object keys. */
export async function readBack(job: Job, among = job.terms.plan.units): Promise<Reading> {
  const waiting = await probe(job, among, 1);
  const units: Unit[] = [];
  for (const unit of among) if (waiting.get(unit) || (await hasStoredWork(job, unit))) units.push(unit);
  const places: PlacePage[] = [];
  const shared = new Map<string, { database: string; keys: Set<string> }>();
  for await (const page of storedPlaces(job)) {
    if (places.some(({ scope, store }) => scope === page.scope && store === page.store)) continue;
    const found = await inspectPlaces(job, page);
    if (found.remains) places.push(page);
    for (const key of found.shared)
      shared.getOrInsert(page.rule, { database: page.database, keys: new Set() }).keys.add(key);
  }
  return { units, places, shared };
}

export function residueOf({ units, places }: Reading): Residue[] {
  const all = [
    ...units.flatMap(({ operations }) =>
      operations.map(({ rule }) => ({ scope: rule.scope, place: rule.table.label })),
    ),
    ...places.map(({ scope, store }) => ({ scope, place: store })),
  ];
  return [...new Map(all.map((residue) => [JSON.stringify(residue), residue])).values()];
}

export function unsettled(reading: Reading): Blocked {
  const places = [...new Set(residueOf(reading).map(({ place }) => place))].join(', ');
  const remedy = 'A trigger or the application keeps writing it back. Stop that, and resume.';
  return new Blocked({
    code: 'residue_remains',
    message: `After ${maxPasses} passes there is still data in ${places}. ${remedy}`,
  });
}
