import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'pg';
import { chosen, percentile, report, rounds } from './measure.ts';
import { shapes } from './shapes.ts';
import { largeSubject } from './subject.ts';

const rows = 1_000_000;
const writesPerSecond = 200;
const idleMs = 5000;
const sampleEveryMs = 10;

/** The nth transaction of other people. In `recompute` they vote on the very comments that the erasure recounts. */
const workloads = {
  plain: (n: number): string => `
    insert into events values (${10 * rows + n}, ${2 + (n % 9999)}, 'new');
    update posts set body = 'edited' where id = ${1 + 2 * ((n * 7919) % (0.4 * rows))}`,
  recompute: (n: number): string => `
    insert into votes values (${1 + ((n * 7919) % rows)}, 11000);
    update comments set score = score + 1 where id = ${1 + ((n * 7919) % rows)}`,
};

// A transaction has an ID from its first row lock on.
const oldestWriter = `
  select coalesce(max(extract(epoch from clock_timestamp() - xact_start)), 0)::float8 * 1000 as ms from pg_stat_activity
  where application_name = 'quietus' and datname = current_database() and backend_xid is not null`;

interface Traffic {
  readonly p99Ms: number;
  readonly longestLockMs: number;
}

let written = 0;

/** Writes on a fixed timetable, so that one slow write cannot hold back the others and hide their wait. */
async function trafficDuring(
  url: string,
  write: (n: number) => string,
  work: () => Promise<unknown>,
): Promise<Traffic> {
  const pool = new Pool({ connectionString: url, max: 8 });
  await Promise.all(Array.from({ length: 8 }, () => pool.query('select pg_sleep(0.1)')));
  const latencies: Promise<number>[] = [];
  const locks: Promise<number>[] = [];
  const timers = [
    setInterval(() => {
      const started = performance.now();
      latencies.push(pool.query(write(++written)).then(() => performance.now() - started));
    }, 1000 / writesPerSecond),
    setInterval(() => {
      locks.push(pool.query<{ ms: number }>({ name: 'oldest', text: oldestWriter }).then((found) => found.rows[0]!.ms));
    }, sampleEveryMs),
  ];
  await work();
  timers.forEach(clearInterval);
  const p99Ms = percentile(await Promise.all(latencies), 0.99);
  const longestLockMs = Math.max(...(await Promise.all(locks)));
  // It resolves before the connections have closed, and the next reset may get to them first.
  await pool.on('error', () => {}).end();
  return { p99Ms, longestLockMs };
}

for (const [name, write] of chosen(workloads)) {
  await using subject = await largeSubject(shapes[name as keyof typeof workloads], rows);
  const [idle, busy]: [Traffic[], Traffic[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    await subject.reset();
    idle.push(await trafficDuring(subject.appUrl, write, () => sleep(idleMs)));
    busy.push(await trafficDuring(subject.appUrl, write, () => subject.erase()));
  }
  const p99 = { Idle: idle.map(({ p99Ms }) => p99Ms), 'During the erasure': busy.map(({ p99Ms }) => p99Ms) };
  report(`The application's p99 at ${writesPerSecond} writes a second: ${name}`, p99, { against: 'Idle' });
  report(`Quietus's longest transaction: ${name}`, { Quietus: busy.map(({ longestLockMs }) => longestLockMs) });
}
