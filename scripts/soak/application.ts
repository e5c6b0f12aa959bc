import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'pg';
import type { Row } from '../harness/community.ts';
import type { Contents } from './expected.ts';
import { persist } from '../harness/persist.ts';
import type { Random } from './random.ts';
import type { Rig } from './rig.ts';

const pauseMs = 100;
const recentTargets = 30;

// Each can be sent twice, since a crash may take the answer to one that has committed.
const votes = {
  feedback_votes: {
    target: 'comment_id',
    more: { up: true },
    sql: `WITH cast_now AS (INSERT INTO feedback_votes VALUES ($1, $2, true) ON CONFLICT DO NOTHING RETURNING comment_id)
      UPDATE feedback_comments SET votes = votes + 1, upvotes = upvotes + 1 FROM cast_now WHERE id = comment_id`,
  },
  helpfulness_votes: {
    target: 'observation_id',
    more: {},
    sql: `WITH cast_now AS (INSERT INTO helpfulness_votes VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING observation_id)
      UPDATE observations SET helpful_votes = helpful_votes + 1 FROM cast_now WHERE id = observation_id`,
  },
};
const addPhoto = `
  WITH session AS (INSERT INTO evidence_sessions OVERRIDING SYSTEM VALUE VALUES ($1, $2, 1) ON CONFLICT DO NOTHING)
  INSERT INTO evidence_objects OVERRIDING SYSTEM VALUE VALUES ($1, $1, $3) ON CONFLICT DO NOTHING`;

type Ballot = readonly [table: keyof typeof votes, target: unknown];

/** The community's own traffic. It adds whatever it writes to `written`, which so holds all that there would be with no erasure. */
export class Application implements AsyncDisposable {
  readonly counts = { votes: 0, uploads: 0 };
  readonly #rig: Rig;
  readonly #written: Contents;
  readonly #signal: AbortSignal;
  readonly #pool: Pool;
  /** Where those who are leaving have voted. */
  #contested: Ballot[] = [];
  #lastId = 1_000_000_000;

  constructor(rig: Rig, written: Contents, signal: AbortSignal) {
    this.#rig = rig;
    this.#written = written;
    this.#signal = signal;
    this.#pool = new Pool({ connectionString: rig.appUrl, max: 4 });
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  /** An account's last acts. From then on, the others vote on the very tallies that its erasure must recount. */
  async leave(account: number): Promise<void> {
    const device = this.#deviceOf(account);
    await this.#upload(device);
    const ballots = (['feedback_votes', 'helpfulness_votes'] as const).flatMap((table) =>
      this.#votesOf(table, device)
        .slice(0, 3)
        .map((row): Ballot => [table, row[votes[table].target]]),
    );
    this.#contested = [...this.#contested, ...ballots].slice(-recentTargets);
  }

  /** Votes and uploads for these accounts until `done`. A lane of each, so that neither store's outage stops the other. */
  async run(accounts: readonly number[], random: Random, done: AbortSignal): Promise<void> {
    const lane = async (everyMs: number, act: (device: unknown) => Promise<void>): Promise<void> => {
      for (; !done.aborted; await sleep(everyMs)) await act(this.#deviceOf(random.pick(accounts)));
    };
    await Promise.all([
      lane(pauseMs, (device) => this.#vote(device, random)),
      lane(pauseMs * 10, (device) => this.#upload(device)),
    ]);
  }

  #deviceOf(account: number): unknown {
    const bindings = this.#written.tables['account_contributor_bindings']!;
    return bindings.find((row) => row['account_id'] === account)!['contributor_id'];
  }

  #votesOf(table: Ballot[0], device: unknown): Row[] {
    return this.#written.tables[table]!.filter((row) => row['contributor_id'] === device);
  }

  async #vote(device: unknown, random: Random): Promise<void> {
    if (this.#contested.length === 0) return;
    const [table, id] = random.pick(this.#contested);
    const { target, more, sql } = votes[table];
    if (this.#votesOf(table, device).some((row) => row[target] === id)) return;
    await persist(() => this.#pool.query(sql, [id, device]), this.#signal);
    this.#written.tables[table]!.push({ [target]: id, contributor_id: device, ...more });
    this.counts.votes++;
  }

  async #upload(device: unknown): Promise<void> {
    const { tables, objects } = this.#written;
    const id = ++this.#lastId;
    for (const key of [`quarantine/${id}/part-1.svg`, `final/${id}.svg`]) {
      const body = `<svg id="${key}"/>`;
      await persist(() => this.#rig.media.put(key, body), this.#signal);
      objects.set(key, hash('md5', body));
    }
    await persist(() => this.#pool.query(addPhoto, [id, device, `${id}.svg`]), this.#signal);
    tables['evidence_sessions']!.push({ id, contributor_id: device, station_id: 1 });
    tables['evidence_objects']!.push({ id, session_id: id, storage_key: `${id}.svg` });
    this.counts.uploads++;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#pool.end();
  }
}
