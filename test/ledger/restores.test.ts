import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pMap from 'p-map';
import { migrate } from '../../src/control/migrate.ts';
import { packagePath } from '../../src/package-root.ts';
import { backUp, backUpFolder } from '../support/backups.ts';
import { openTransaction } from '../support/blog.ts';
import { quietus } from '../support/cli.ts';
import { createCommunity, wrongTallies } from '../support/community.ts';
import { query } from '../support/postgres.ts';
import { startTestStack, until, type TestStack } from '../support/stack.ts';

let community: Awaited<ReturnType<typeof createCommunity>>;
let stack: TestStack;
let inventory: string;
type Backup = Awaited<ReturnType<typeof backUpAll>>;
let [before, midway]: Backup[] = [];
let [original, erased]: Awaited<ReturnType<typeof contents>>[] = [];

const run = (...words: string[]) => quietus(stack.env, ...words);
const status = async () => (await stack.call('operator', '/admin/ledger')).body;

async function replay(...options: string[]) {
  const { code, stdout } = await run('replay', '--wait', '--json', ...options);
  const { cases, scopes } = JSON.parse(stdout);
  return { code, ...cases, tables: scopes.flatMap(({ rules }) => rules.map(({ table }) => table)) };
}

async function backUpAll() {
  return { database: await backUp(community.database), files: backUpFolder(community.mediaDir) };
}

async function restore({ database, files }: Backup) {
  await database.restore();
  files.restore();
}

/** Every row and file. A placeholder's token is random, so it is left out. */
async function contents() {
  const lines = Object.entries(await community.rows()).flatMap(([table, rows]) =>
    rows.map((row) => `${table} ${JSON.stringify(row).replaceAll(/(former|anon)-\w+/g, '$1')}`),
  );
  return [...lines, ...community.files()].toSorted();
}

beforeAll(async () => {
  community = await createCommunity({ accounts: 30 });
  inventory = readFileSync(community.inventoryPath, 'utf8');
  stack = await startTestStack(inventory, community.env);
  // So that no sweep comes but those that a test asks for.
  await stack.client.schedule.getHandle('quietus-sweepRetention').pause();
  [before, original] = [await backUpAll(), await contents()];

  const eraseAll = async (subjects: number[]) => {
    const erase = async (subject: number) => stack.reaches((await stack.erase(String(subject))).id, 'awaiting_review');
    await pMap(subjects, erase, { concurrency: 3 });
  };
  await eraseAll([1, 2, 4, 5, 6, 7, 8, 9, 10, 11]);
  {
    const comments = `SELECT FROM feedback_comments JOIN account_contributor_bindings b USING (contributor_id)
      WHERE account_id = 3 FOR UPDATE OF feedback_comments`;
    await using gate = await openTransaction(community.database.url, comments);
    const erasing = eraseAll([3]);
    await gate.untilWaitedFor();
    midway = await backUpAll();
    await gate.commit();
    await erasing;
  }
  await eraseAll([12, 13, 14, 15, 16, 17, 18, 19, 20]);
  erased = await contents();
}, 300_000);
afterAll(() => stack[Symbol.asyncDispose]());

test('after a restore the check fails, a replay erases all 20 again, and nobody else changes', async () => {
  expect((await status()).ok).toBe(true);
  await restore(before);
  expect(await contents()).toEqual(original);
  expect(await run('replay', '--check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('app needs a replay'),
  });
  await stack.reconcile();
  expect(stack.logs).toContainEqual(expect.stringContaining('app needs a replay'));
  expect(await contents()).toEqual(original);

  expect(await replay()).toMatchObject({ code: 0, replayed: 20, blocked: 0 });
  expect((await run('replay', '--check')).code).toBe(0);
  expect(await contents()).toEqual(erased);
  expect(await community.database.query(wrongTallies)).toEqual([{ wrong: 0 }]);
  const accountsIn = (lines: string[]) => lines.filter((line) => /^accounts .*"active"/.test(line));
  expect(accountsIn(erased)).toEqual(accountsIn(original).filter((line) => /"id":(2[1-9]|30),/.test(line)));
});

test('a backup from the middle of an execution is finished, although its bindings are gone', async () => {
  await restore(midway);
  const [{ bindings, comments }] = await community.database.query(`SELECT
    (SELECT count(*)::int FROM account_contributor_bindings WHERE account_id = 3) AS bindings,
    (SELECT count(*)::int FROM feedback_comments WHERE alias LIKE 'spotter-3-%') AS comments`);
  expect({ bindings, comments }).toEqual({ bindings: 0, comments: 3 });
  expect((await status()).stores).toMatchObject([{ state: 'needs_replay', behind: 10 }]);
  expect(await replay()).toMatchObject({ code: 0, replayed: 10 });
  expect([(await status()).ok, await contents()]).toEqual([true, erased]);
});

test('one table restored alone is erased by --all', async () => {
  await before.database.restoreTable('feedback_replies');
  expect([(await status()).ok, await contents()]).toEqual([true, expect.not.arrayContaining(erased)]);
  expect(await replay('--all')).toMatchObject({ code: 0, replayed: 20, tables: ['feedback_replies'] });
  expect(await contents()).toEqual(erased);
});

test('the bucket restored alone is purged by --all', async () => {
  before.files.restore();
  expect((await contents()).length).toBeGreaterThan(erased.length);
  const { code, stdout } = await run('replay', '--all', '--wait');
  expect([code, await contents()]).toEqual([0, erased]);
  expect(stdout).toMatch(/evidence_objects +0 rows +deleted +\d+ objects purged/);
});

const addOldSession = () =>
  community.database.query("INSERT INTO sessions VALUES (gen_random_uuid(), 30, now() - interval '8 days')");
const oldSessions = async () =>
  (await community.database.query('SELECT FROM sessions WHERE absolute_expires_at < now()')).length;

test('a restored control database stops cases, sweeps and replays until an administrator acknowledges it', async () => {
  const backup = await backUp(stack.control);
  await stack.reaches((await stack.erase('21')).id, 'awaiting_review');
  await using gate = await openTransaction(community.database.url, 'SELECT FROM accounts WHERE id = 24 FOR UPDATE');
  const lost = await stack.erase('24');
  await gate.untilWaitedFor();
  await backup.restore();
  await migrate({ ownerUrl: stack.control.ownerUrl, databaseUrl: stack.control.serviceUrl });
  await gate.commit();
  await stack.client.workflow.getHandle(lost.id).result();
  await addOldSession();
  const untouched = await contents();

  const { id, status: answer } = await stack.erase('22');
  expect(answer).toBe(202);
  expect((await stack.reaches(id, 'blocked')).blockers).toMatchObject([
    { code: 'control_restored', message: expect.stringContaining('quietus ledger acknowledge') },
  ]);
  expect(await run('sweep', '--wait')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ledger acknowledge'),
  });
  expect((await stack.call('operator', '/admin/replays', {})).body.code).toBe('control_restored');
  await stack.client.workflow.execute('sweepRetention', { workflowId: 'scheduled', taskQueue: 'quietus' });
  expect((await stack.call('operator', '/admin/sweeps')).body.sweeps).toMatchObject([
    { status: 'failed', requestedBy: null, blockers: [{ code: 'control_restored' }] },
  ]);
  const { ok, controlRestore } = await status();
  expect([ok, Date.now() - Date.parse(controlRestore.newestLostAt) < 3_600_000]).toEqual([false, true]);
  const acknowledgement = { id: controlRestore.id, reason: 'Nothing was lost' };
  expect((await stack.call('operator', '/admin/ledger/acknowledge-restore', acknowledgement)).status).toBe(403);
  expect(await contents()).toEqual(untouched);

  expect((await run('ledger', 'acknowledge', '--reason', 'The holds were placed again')).code).toBe(0);
  await stack.reaches(id, 'awaiting_review');
  expect(await run('sweep', '--wait')).toMatchObject({ code: 0, stdout: expect.stringMatching(/sessions +1 row/) });
  expect(await status()).toMatchObject({ ok: true, executions: 21, lastSweepAt: expect.any(String) });
});

test('a sweep that is stuck gives way to the next, and the interval follows the newest inventory', async () => {
  const schedule = stack.client.schedule.getHandle('quietus-sweepRetention');
  const sweeps = async () => (await stack.call('operator', '/admin/sweeps')).body.sweeps;
  expect((await schedule.describe()).spec.intervals).toMatchObject([{ every: 3_600_000 }]);
  await addOldSession();
  {
    await using gate = await openTransaction(community.database.url, 'SELECT pg_advisory_xact_lock(1)');
    await community.database.query(`CREATE SEQUENCE tries;
      CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
        IF nextval('tries') = 1 THEN PERFORM pg_advisory_xact_lock(1); END IF; RETURN NULL; END $$;
      CREATE TRIGGER stall BEFORE DELETE ON sessions EXECUTE FUNCTION stall()`);
    await schedule.trigger();
    await gate.untilWaitedFor();

    const source = inventory.replace('after: expires_at, maxAge: 24 hours', 'after: expires_at, maxAge: 2 hours');
    const { id, checksum } = (await stack.call('operator', '/admin/inventories', { source })).body;
    await stack.call('reviewer', `/admin/inventories/${id}/approve`, { checksum });
    await stack.reconcile();
    await until('the next sweep', async () => (await sweeps())[0].status === 'completed');
    expect((await sweeps())[1]).toMatchObject({ status: 'failed', blockers: [{ code: 'superseded' }] });
    expect(await oldSessions()).toBe(0);
  }
  expect((await schedule.describe()).spec.intervals).toMatchObject([{ every: 300_000 }]);
});

test('a late write is found by the daily Schedule', async () => {
  const { id } = await stack.erase('23');
  await stack.complete(id);
  await stack.client.workflow.getHandle(id).result();
  await community.database.query("INSERT INTO sessions VALUES ('late', 23, now() + interval '1 day')");
  await stack.client.schedule.getHandle('quietus-findLateWrites').trigger();
  const opened = await until(
    'a follow-up',
    async () => (await stack.control.query('SELECT status FROM control.erasure_case WHERE follows_id = $1', [id]))[0],
  );
  expect(opened.status).toBe('awaiting_approval');
});

test('every command of the runbook and of the page on retention runs', async () => {
  const [runbook, retention] = ['restores', 'retention'].map((page) =>
    readFileSync(packagePath(`docs/${page}.md`), 'utf8'),
  );
  const commands = new Set((runbook + retention).match(/^quietus .*/gm));
  const [one, other] = await stack.control.query('SELECT id FROM control.erasure_case LIMIT 2');
  const names = { CASE: one.id, OTHER: other.id };
  expect(commands.size).toBe(7);
  for (const command of commands) {
    const words = command.match(/"[^"]*"|\S+/g)!.map((word) => names[word] ?? word.replaceAll('"', ''));
    const { code, stdout, stderr } = await run(...words.slice(1));
    expect({ command, code, stderr }).toEqual({ command, code: 0, stderr: '' });
    names['REPLAY'] ??= /--approve (\S+)/.exec(stdout)?.[1];
  }
  const example = /```yaml\n([^`]+)/.exec(retention)![1].split('\n');
  expect(inventory.split('\n')).toEqual(expect.arrayContaining(example));
});

test('a replay that nobody started is taken up, and continues as new through a long ledger', async () => {
  const { executions } = await status();
  const copies = 10_000;
  await query(
    stack.control.superuserUrl,
    `SET session_replication_role = replica;
     CREATE TEMP TABLE copies AS SELECT gen_random_uuid() AS id, n FROM generate_series(1, ${copies}) n;
     INSERT INTO control.erasure_case
     SELECT made.* FROM control.erasure_case c, copies, jsonb_populate_record(c, jsonb_build_object('id', copies.id)) made
     WHERE c.stage = 'completed';
     INSERT INTO control.execution (id, case_id, number, inventory_id, verified_at, position)
     SELECT guard.time_ordered_id(), id, 1, inventory_id, now(), ${executions} + n FROM copies JOIN control.erasure_case USING (id);
     ANALYZE`,
  );
  const [{ id }] = await query(
    stack.control.serviceUrl,
    `SELECT control.request_replay(staff_id, 'aal2', true, '[]', '[]') AS id
     FROM (SELECT staff_id FROM control.staff_role WHERE capability = 'operate' LIMIT 1) operator`,
  );
  await stack.reconcile();
  const handle = stack.client.workflow.getHandle(id);
  await handle.result();
  const [started] = (await handle.fetchHistory()).events!;
  expect(started.workflowExecutionStartedEventAttributes!.continuedExecutionRunId).not.toBe('');
  expect((await stack.call('operator', `/admin/replays/${id}`)).body).toMatchObject({
    status: 'completed',
    progress: 1,
    cases: { replayed: executions + copies },
  });
  expect(await status()).toMatchObject({ ok: true, executions: executions + copies });
});
