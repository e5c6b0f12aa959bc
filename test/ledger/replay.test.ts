import { expect, test } from '@jest/globals';
import { isSuppressed } from '../../src/cases/subjects.ts';
import { readRecentCases } from '../../src/ledger/late-writes.ts';
import { replayPage } from '../../src/ledger/replays.ts';
import { until } from '../support/stack.ts';
import { backUp } from '../support/backups.ts';
import { answerOf, connect, receiptFor } from '../support/desk.ts';
import { application, deletePerson, inventoryText } from '../support/engine.ts';
import { aTry, openLedger } from '../support/ledger.ts';
import { createDatabase, query, superuserUrl } from '../support/postgres.ts';

const schema = `
  insert into people values (9, 'nine@people.example', 'nine'), (10, 'ten@people.example', 'ten');
  create table devices (id text primary key, person_id bigint references people);
  create table notes (device_id text);
  create table mail (sent_to text);
  insert into devices select 'd' || id, id from people;
  insert into notes select id from devices;
  insert into mail select email from people;`;

const inventory = {
  identifiers: {
    device: { kind: 'id', table: 'devices', column: 'id', match: { person_id: 'subject' } },
    email: { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } },
  },
  rules: [
    deletePerson,
    { table: 'devices', match: { person_id: 'subject' }, action: 'delete' },
    { table: 'notes', match: { device_id: 'device' }, action: 'delete' },
    { table: 'mail', match: { sent_to: 'email' }, action: 'delete' },
  ] as object[],
};

/** The people 7 to 10, each with a device, a note and a mail, and a backup from before Quietus came. */
async function world(moreSchema = '', changes = {}, moreEnv = {}) {
  const app = await application(schema + moreSchema, { ...inventory, ...changes });
  const backup = await backUp(app.database);
  const ledger = await openLedger(inventoryText({ ...inventory, ...changes }), { ...app.env, ...moreEnv });
  const left = async () =>
    (
      await app.lines(`select id::text from people union all select device_id from notes
        union all select split_part(sent_to, '@', 1) from mail`)
    ).join(' ');
  return { ...ledger, app, backup, left };
}

const plus = (...rules: object[]) => ({ rules: [...inventory.rules, ...rules] });

test('erasures that follow a restore do not hide it, and a second restore is seen too', async () => {
  await using w = await world();
  await w.erase('7');
  expect(await w.states('raise')).toBe('current');
  const later = await backUp(w.app.database);
  await w.erase('8');
  expect(await w.states('raise')).toBe('current');

  await later.restore();
  await w.erase('9');
  expect(await w.states('raise')).toBe('needs_replay');
  expect(await w.replay()).toMatchObject({
    status: 'completed',
    replayed: 1,
    current: 1,
    rows: { people: 1, mail: 1 },
  });
  expect([await w.states(), await w.left()]).toEqual(['current', '10 d10 ten']);
  expect(await w.app.lines('select position from quietus.watermark')).toEqual(['3']);

  await w.backup.restore();
  expect(await w.states()).toBe('needs_replay');
  expect(await w.app.lines("select 1 from pg_namespace where nspname = 'quietus'")).toEqual([]);
  expect(await w.replay()).toMatchObject({ status: 'completed', replayed: 3 });
  expect([await w.states(), await w.left()]).toEqual(['current', '10 d10 ten']);
});

test('a held subject is listed and spared, the others go, and the check fails until they are replayed too', async () => {
  await using w = await world();
  const [held] = [await w.erase('7'), await w.erase('8')];
  const lift = await w.hold({ caseId: held });
  await w.backup.restore();
  expect(await w.replay()).toMatchObject({ status: 'failed', replayed: 1, findings: { [held]: 'on_hold' } });
  expect([await w.states(), await w.left()]).toEqual(['needs_replay', '10 7 9 d10 d7 d9 nine seven ten']);
  await lift();
  expect(await w.replay()).toMatchObject({ status: 'completed', replayed: 1 });
  expect([await w.states(), await w.left()]).toEqual(['current', '10 9 d10 d9 nine ten']);
});

test('a key that has passed on is skipped with all its identifiers, and so is a value that another holds', async () => {
  await using w = await world();
  const [reused] = [await w.erase('7'), await w.erase('8')];
  await w.backup.restore();
  await w.app.sql(`update people set joined = now() where id = 7; update devices set person_id = 9 where id = 'd8';
    update people set email = null where id = 8; update people set email = 'Eight@people.example' where id = 10`);
  const report = await w.replay();
  expect(report).toMatchObject({ status: 'completed', replayed: 1, reused: 1, findings: { [reused]: 'reused' } });
  expect([await w.states(), await w.left()]).toEqual(['current', '10 7 9 d10 d7 d8 d9 eight nine seven ten']);
});

test('what a replay captures anew goes to its own case, is suppressed, and is shredded in time', async () => {
  await using w = await world();
  await w.app.sql("delete from notes where device_id = 'd8'; delete from devices where id = 'd8'");
  await w.app.sql("update people set email = 'new@people.example' where id = 9");
  const ids = [await w.erase('7'), await w.erase('8'), await w.erase('9')];
  expect(await isSuppressed(w.services, 'device', 'd8')).toBe(false);
  await w.backup.restore();
  expect(await w.replay()).toMatchObject({ status: 'completed', replayed: 3 });
  expect(await w.left()).toBe('10 d10 ten');
  expect(await isSuppressed(w.services, 'device', 'd8')).toBe(true);
  const keptBy = async (id: string) =>
    (
      await w.desk.owner.sql(
        `SELECT identifier || CASE WHEN expires_at < now() + interval '36 days' THEN ', expiring' ELSE '' END AS kept
         FROM control.captured_value WHERE case_id = $1 AND identifier <> 'subject' ORDER BY 1`,
        [id],
      )
    ).map(({ kept }) => kept);
  const usual = ['device', 'email, expiring'];
  expect([await keptBy(ids[0]), await keptBy(ids[1]), await keptBy(ids[2])]).toEqual([
    usual,
    usual,
    [...usual, 'email, expiring'],
  ]);
});

test('with no witness, two people decide whose each key is, for one replay', async () => {
  await using w = await world('', { subject: { table: 'people', key: 'id' } });
  const [same, other] = [await w.erase('7'), await w.erase('8')];
  await w.backup.restore();
  const asking = { status: 'failed', findings: { [same]: 'subject_ambiguous', [other]: 'subject_ambiguous' } };
  expect(await w.replay()).toMatchObject(asking);

  const both = await w.desk.hire('operate', 'review');
  const replay = await w.requestReplay({ ...both, confirm: [same], exclude: [other] });
  expect(await w.finish(replay)).toMatchObject({ status: 'awaiting_approval', replayed: 0 });
  expect(await answerOf(w.desk.call('approve_replay', { ...both, replay }))).toBe('second_person_required');
  await w.desk.call('approve_replay', { ...w.desk.reviewer, replay });
  expect(await w.finish(replay)).toMatchObject({ status: 'completed', replayed: 1, reused: 1 });
  expect([await w.states(), await w.left()]).toEqual(['current', '10 8 9 d10 d8 d9 eight nine ten']);

  await w.backup.restore();
  expect(await w.replay()).toMatchObject(asking);
});

test('one subject that cannot be erased does not keep the others, and their rows are all counted', async () => {
  const billing = { table: 'plans', match: { payer: 'subject' }, action: 'block', basis: 'Still paying' };
  await using w = await world('create table plans (payer bigint); insert into plans values (8)', plus(billing));
  await w.app.sql('delete from plans');
  const ids = [await w.erase('7'), await w.erase('8'), await w.erase('9'), await w.erase('10')];
  await w.backup.restore();
  await w.app.sql(`create function refuse() returns trigger language plpgsql as $$ begin raise 'no'; end $$;
    create trigger refuse before delete on people for each row when (old.id = 10) execute function refuse()`);
  expect(await w.replay()).toMatchObject({
    status: 'failed',
    replayed: 2,
    findings: { [ids[1]]: 'precondition', [ids[3]]: 'constraint_violation' },
    rows: { people: 2, devices: 3 },
  });
  expect(await w.app.lines('select id from people')).toEqual(['10', '8']);
});

test("a row that one subject's rule retains is still deleted for the other", async () => {
  await using w = await world(
    'create table letters (sender bigint, recipient bigint); insert into letters values (7, 8), (9, 8)',
    plus(
      { table: 'letters', match: { sender: 'subject' }, action: 'delete' },
      { table: 'letters', match: { recipient: 'subject' }, action: 'retain', basis: "They are the sender's" },
    ),
  );
  await w.erase('7');
  await w.erase('8');
  await w.backup.restore();
  await w.replay();
  expect(await w.app.lines('select * from letters')).toEqual(['9 8']);
});

test('a replay uses the newest inventory, and fails while a table is not covered', async () => {
  await using w = await world();
  await w.erase('7');
  await w.backup.restore();
  await w.app.sql('create table likes (person bigint); insert into likes values (7), (8)');
  expect(await w.replay()).toMatchObject({ status: 'failed', blockers: ['inventory_drift'], rows: { people: 1 } });
  expect(await w.states()).toBe('needs_replay');
  await w.freeze(
    inventoryText({ ...inventory, ...plus({ table: 'likes', match: { person: 'subject' }, action: 'delete' }) }),
  );
  expect(await w.replay()).toMatchObject({ status: 'completed', rows: { likes: 1 } });
  expect([await w.states(), await w.app.lines('table likes')]).toEqual(['current', ['8']]);
});

test('only the store that was restored is replayed, and an outage is waited out', async () => {
  const crm = await createDatabase();
  await crm.query(
    "create table leads (email text); insert into leads values ('seven@people.example'), ('x@people.example')",
  );
  const [crmBackup, stores] = [await backUp(crm), { crm: { type: 'postgres', env: 'CRM_URL' } }];
  const leads = { store: 'crm', table: 'leads', match: { email: 'email' }, action: 'delete' };
  await using w = await world('', { stores, ...plus(leads) }, { CRM_URL: crm.url });
  await w.erase('7');
  await w.app.sql("insert into mail values ('seven@people.example')");
  await crmBackup.restore();
  expect((await w.states()).split(',').toSorted()).toEqual(['current', 'needs_replay']);

  const admit = (allowed: boolean) =>
    query(
      superuserUrl(),
      `alter database ${crm.name} allow_connections ${allowed}; commit;
      select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${crm.name}'`,
    );
  await admit(false);
  const id = await w.requestReplay();
  expect(await w.states()).toContain('unavailable');
  expect(await w.finish(id)).toMatchObject({ status: 'running', blockers: ['store_unavailable'] });
  await admit(true);
  expect(await w.finish(id)).toMatchObject({ status: 'completed', blockers: [] });
  expect(await crm.query('table leads')).toEqual([{ email: 'x@people.example' }]);
  expect(await w.left()).toContain('seven');
});

test('a newer replay takes over, but not from one of the whole ledger', async () => {
  await using w = await world();
  const [first, whole] = [await w.requestReplay(), await w.requestReplay({ all: true })];
  expect(await replayPage(w.services, first, aTry)).toBe('ended');
  expect(await w.finish(first)).toMatchObject({ status: 'failed', blockers: ['superseded'] });
  expect(await answerOf(w.requestReplay())).toBe('replay_running');
  expect(await answerOf(w.requestReplay(w.desk.reviewer))).toBe('not_permitted');
  expect(await w.finish(whole)).toMatchObject({ status: 'completed' });
});

test('the daily read opens one follow-up for a late write under an ID, and none for an address or a restore', async () => {
  await using w = await world();
  const [late] = [await w.complete(await w.erase('7')), await w.complete(await w.erase('8'))];
  const read = async () => (await readRecentCases(w.services, undefined, aTry.signal)).followUps;
  expect(await read()).toEqual([]);

  await w.app.sql(
    "insert into notes values ('d7'); insert into mail values ('seven@people.example'), ('eight@people.example')",
  );
  const completed = await w.desk.read(late);
  const [followUp, ...more] = await read();
  expect([await w.desk.read(followUp), ...more]).toMatchObject([{ follows_id: late, status: 'awaiting_approval' }]);
  expect(await w.desk.read(late)).toEqual({ ...completed, wake_requested_at: null });
  expect(await read()).toEqual([]);

  // The mails came after the erasure, so neither the follow-up nor a replay of it may take them.
  const before = await backUp(w.app.database);
  await w.desk.call('claim_case', { ...w.desk.operator, case: followUp });
  const { plan_checksum: planChecksum } = await w.desk.read(followUp);
  await w.desk.call('approve_case', { ...w.desk.reviewer, case: followUp, planChecksum });
  await w.run(followUp);
  await before.restore();
  expect(await w.replay()).toMatchObject({ status: 'completed', replayed: 1 });
  expect(await w.replay({ all: true })).toMatchObject({ status: 'completed', replayed: 3 });
  expect(await w.left()).toBe('10 9 d10 d9 eight nine seven ten');

  await w.backup.restore();
  expect(await read()).toEqual([]);
});

test('a hold that comes while a page runs spares objects that no row names', async () => {
  const photos = {
    table: 'photos',
    match: { owner: 'subject' },
    action: 'delete',
    objects: [{ store: 'media', key: '{path}' }],
  };
  await using w = await world(
    "create table photos (owner bigint, path text); insert into photos values (7, 'a.jpg'), (8, 'b.jpg')",
    plus(photos),
  );
  const [held] = [await w.erase('7'), await w.erase('8')];
  for (const path of ['a.jpg', 'b.jpg']) w.app.put(path);
  const { control } = w.services;
  const call = async (command: string, args: any) => {
    const answer = await control.call(command, args);
    if (command === 'ledger_page') await w.hold({ caseId: held });
    return answer;
  };
  const id = await w.requestReplay({ all: true });
  await replayPage({ ...w.services, control: { ...control, call } as never }, id, aTry);
  expect(await w.finish(id)).toMatchObject({ status: 'failed', replayed: 1, findings: { [held]: 'on_hold' } });
  expect(w.app.files()).toEqual(['a.jpg']);
});

test('a verification waits for the one before it, so the watermark cannot pass a position that is yet to commit', async () => {
  await using w = await world();
  await using slow = await connect(w.desk.database.serviceUrl);
  const first = await w.open('7');
  const { execution_id: execution } = await w.desk.read(first);
  await slow.sql('BEGIN');
  await slow.call('record_verification', {
    case: first,
    execution,
    receipt: receiptFor(['main']),
    keepAddresses: '1 day',
  });
  const second = w.erase('8');
  const waiters = `SELECT FROM pg_locks WHERE NOT granted AND ${slow.pid} = ANY (pg_blocking_pids(pid))`;
  await until('the second to wait', async () => (await w.desk.owner.sql(waiters)).length);
  expect(await w.states('raise')).toBe('current');
  await slow.sql('COMMIT');
  await second;
  // The journal never saw the first.
  expect(await w.states('raise')).toBe('needs_replay');
});

test('an ID is suppressed from revocation on, a UUID in either case, and a key no longer once it has passed on', async () => {
  const device = crypto.randomUUID();
  await using w = await world(`insert into devices values ('${device}', 7)`);
  const answers = () =>
    Promise.all(
      [
        ['device', device],
        ['device', device.toUpperCase()],
        ['subject', '7'],
        ['device', 'D7'],
        ['device', 'd8'],
      ].map(([identifier, value]) => isSuppressed(w.services, identifier, value)),
    );
  const id = await w.open('7');
  expect(await answers()).toEqual([false, false, false, false, false]);
  await w.run(id);
  expect(await answers()).toEqual([true, true, true, false, false]);
  await w.app.sql("insert into people values (7, null, 'newcomer', now())");
  expect(await answers()).toEqual([true, true, false, false, false]);
  expect(await answerOf(isSuppressed(w.services, 'email', 'seven@people.example'))).toBe('invalid_request');
});

test('a case sees an unknown journal entry before its first write, and no address is shredded until that is acknowledged', async () => {
  await using w = await world();
  await w.complete(await w.erase('7'));
  const { call, owner, administrator } = w.desk;
  await owner.sql("UPDATE control.captured_value SET expires_at = now() WHERE kind = 'email'");
  await w.app.sql('insert into quietus.executions (id) values (gen_random_uuid())');
  const id = await w.open('8');
  await expect(w.run(id)).rejects.toThrow('may no longer run');
  expect(await w.desk.read(id)).toMatchObject({ blockers: [{ code: 'control_restored' }], first_write_at: null });
  expect(await w.left()).toBe('10 8 9 d10 d8 d9 eight nine ten');
  expect(await call('shred_expired_values')).toBe(0);
  const [{ id: restore }] = await owner.sql('SELECT id FROM control.control_restore');
  await call('acknowledge_restore', { ...administrator, restore, reason: 'No hold was lost' });
  await w.run(id);
  expect(await call('shred_expired_values')).toBe(1);
});
