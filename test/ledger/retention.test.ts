import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { sweep, sweepIntervalMs } from '../../src/erasure/sweep.ts';
import { createCommunity } from '../support/community.ts';
import { application, deletePerson } from '../support/engine.ts';
import { openLedger, type Ledger } from '../support/ledger.ts';

// Each adds a row called $1 for the account $2, whose clock started at $3.
const device = '(SELECT min(contributor_id) FROM account_contributor_bindings WHERE account_id = $2)';
const audit = (table: string) => ({
  table,
  name: 'event',
  maxAge: '180 days',
  insert: '(event, account_id, created_at) VALUES ($1, $2, $3)',
});
const figures = [
  {
    table: 'code_verifiers',
    name: 'code_hash',
    maxAge: '24 hours',
    insert: 'SELECT $1, address, $3 FROM account_addresses WHERE account_id = $2 AND verified',
  },
  {
    table: 'contributor_challenges',
    name: 'challenge',
    maxAge: '24 hours',
    insert: `SELECT $1, id, $3 FROM contributor_device_keys WHERE contributor_id = ${device}`,
  },
  { table: 'contributor_nonces', name: 'nonce', maxAge: '24 hours', insert: `VALUES (${device}, $1, $3)` },
  { table: 'sessions', name: 'token_hash', maxAge: '7 days', insert: 'VALUES ($1, $2, $3)' },
  ...['account_binding_audit', 'account_link_audit', 'account_recovery_audit'].map(audit),
  {
    table: 'evidence_copies',
    name: 'storage_key',
    maxAge: '24 hours',
    insert: `SELECT $1, min(o.id), $3 FROM evidence_objects o JOIN evidence_sessions s ON s.id = session_id
      WHERE contributor_id = ${device}`,
  },
  {
    table: 'trust.duplicate_signal_hashes',
    name: 'hash',
    maxAge: '90 days',
    insert: `(hash, contributor_id, created_at) VALUES ($1, ${device}, $3)`,
  },
];

// With hourly sweeps, a row that has 55 minutes left would pass its limit before the next.
const samples = [
  ['aged-past', '5', '-1 minute'],
  ['aged-due', '5', '55 minutes'],
  ['aged-within', '5', '65 minutes'],
  ['aged-held', '6', '-1 year'],
];

describe("the community's retention rules", () => {
  let community: Awaited<ReturnType<typeof createCommunity>>;
  let ledger: Ledger;
  const seen = {} as Record<'seeded' | 'held' | 'lifted', { rows: Record<string, any[]>; files: string[] }>;
  const look = async () => ({ rows: await community.rows(), files: community.files() });
  const aged = (when: keyof typeof seen, { table, name }) =>
    seen[when].rows[table]
      .map((row) => row[name])
      .filter((value) => value.startsWith('aged-'))
      .toSorted();
  const reports: any[] = [];

  beforeAll(async () => {
    community = await createCommunity();
    const { query } = community.database;
    await query("UPDATE moderation_cases SET decided_at = now() - interval '20 years'");
    seen.seeded = await look();
    mkdirSync(join(community.mediaDir, 'copies'), { recursive: true });
    for (const [name, account, timeLeft] of samples) {
      writeFileSync(join(community.mediaDir, 'copies', name), 'bytes');
      for (const { table, maxAge, insert } of figures) {
        const since = `now() - interval '${maxAge}' + interval '${timeLeft}'`;
        await query(`INSERT INTO ${table} ${insert.replace('$3', since)}`, [name, account]);
      }
    }
    ledger = await openLedger(readFileSync(community.inventoryPath, 'utf8'), community.env);
    const lift = await ledger.hold({ subject: '6' });
    reports.push(await ledger.sweep());
    seen.held = await look();
    await lift();
    reports.push(await ledger.sweep());
    seen.lifted = await look();
  });
  afterAll(() => ledger[Symbol.asyncDispose]());

  test.each(figures)('a row of $table goes by $maxAge, at most an hour early, unless it is held', (figure) => {
    expect(aged('held', figure)).toEqual(['aged-held', 'aged-within']);
    expect(aged('lifted', figure)).toEqual(['aged-within']);
  });

  test("an evidence copy's bytes go with its row", () => {
    expect(seen.held.files).toEqual([...seen.seeded.files, 'copies/aged-held', 'copies/aged-within'].toSorted());
    expect(seen.lifted.files).toEqual([...seen.seeded.files, 'copies/aged-within'].toSorted());
  });

  test('every other row stays, a moderation audit of twenty years among them', () => {
    const others = Object.entries(seen.lifted.rows).map(([table, rows]) => [
      table,
      rows.filter((row) => !JSON.stringify(row).includes('aged-within')),
    ]);
    expect(Object.fromEntries(others)).toEqual(seen.seeded.rows);
  });

  test('each sweep reports what it took', () => {
    const each = (rows: number) => Object.fromEntries(figures.map(({ table }) => [table, rows]));
    expect(reports).toEqual(
      [2, 1].map((rows) => ({ status: 'completed', rows: each(rows), undated: [], blockers: [] })),
    );
  });
});

const intervalFor = (...ages: string[]) => sweepIntervalMs({ retention: ages.map((maxAge) => ({ maxAge })) as never });

test('sweeps come hourly, and more often for a shorter age', () => {
  const minutes = [[], ['1 year'], ['7 days', '2 hours'], ['1 minute']].map((ages) => intervalFor(...ages) / 60_000);
  expect(minutes).toEqual([60, 60, 5, 1]);
});

const sweepOf = (app, held: object[] = []) => sweep(app.site, crypto.randomUUID(), async () => held as never);
const old = "now() - interval '2 years'";

test('a sweep applies `set` and `where`, takes children first, and reports rows with no date', async () => {
  const app = await application(
    `create table visits (id int primary key, ip text, at timestamptz);
     create table carts (id int primary key, paid boolean, at timestamptz);
     create table items (id int primary key, cart_id int references carts);
     insert into visits values (1, '10.0.0.1', ${old}), (2, '10.0.0.2', now()), (3, '10.0.0.3', null);
     insert into carts values (1, false, ${old}), (2, true, ${old}), (3, false, now()), (4, true, null);
     insert into items values (1, 1), (2, 2), (3, 3)`,
    {
      rules: [deletePerson],
      retention: [
        { table: 'visits', after: 'at', maxAge: '1 year', set: { ip: null } },
        {
          table: 'carts',
          after: 'at',
          maxAge: '6 months',
          where: 'not paid',
          children: [{ table: 'items', match: { cart_id: 'parent.id' }, action: 'delete' }],
        },
      ],
      ignore: { visits: 'Of nobody', carts: 'Of nobody', items: 'Of nobody' },
    },
  );
  expect(await sweepOf(app)).toMatchObject({ undated: [{ table: 'visits', rows: 1 }], blockers: [] });
  expect(await app.lines('select id, ip from visits')).toEqual(['1 -', '2 10.0.0.2', '3 10.0.0.3']);
  expect(await app.lines('select c.id, i.id as item from carts c left join items i on cart_id = c.id')).toEqual([
    '2 2',
    '3 3',
    '4 -',
  ]);
  expect((await sweepOf(app)).rules.map(({ rows }) => rows)).toEqual([0, 0, 0]);
  expect(await app.lines('select id from quietus.executions')).toEqual([]);
});

test('a rule that fails does not stop the others, and a parent stays with its held child', async () => {
  const app = await application(
    `create table stuck (at timestamptz);
     create function refuse() returns trigger language plpgsql as $$ begin raise 'no'; end $$;
     create trigger refuse before delete on stuck for each row execute function refuse();
     create table threads (id int primary key, at timestamptz);
     create table posts (thread_id int references threads, author bigint);
     insert into stuck values (${old});
     insert into threads values (1, ${old}), (2, ${old});
     insert into posts values (1, 7), (1, 8), (2, 8)`,
    {
      rules: [deletePerson, { table: 'posts', match: { author: 'subject' }, action: 'delete' }],
      retention: [
        { table: 'stuck', after: 'at', maxAge: '1 year' },
        {
          table: 'threads',
          after: 'at',
          maxAge: '1 year',
          children: [{ table: 'posts', match: { thread_id: 'parent.id' }, action: 'delete' }],
        },
      ],
      ignore: { stuck: 'Of nobody', threads: 'Of nobody' },
    },
  );
  const { blockers } = await sweepOf(app, [{ identifier: 'subject', kind: 'id', value: '7' }]);
  expect(blockers.map(({ code }) => code)).toEqual(['constraint_violation']);
  expect(await app.lines('select id, author from threads left join posts on thread_id = id')).toEqual(['1 7', '1 8']);
});
