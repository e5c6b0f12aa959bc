import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { attemptsBeforeBlocking } from '../../activities/adapt.ts';
import { createActivities } from '../../activities/index.ts';
import { problemFor } from '../../src/api/problems.ts';
import { attempt, CaseBlocked } from '../../src/cases/attempt.ts';
import { getCase } from '../../src/cases/read-case.ts';
import { openControl } from '../../src/control/control.ts';
import { startPostgres } from '../../src/dev/postgres.ts';
import { Blocked } from '../../src/erasure/blocked.ts';
import { blockersFrom } from '../../src/ledger/runs.ts';
import { openTransaction } from '../support/blog.ts';
import { createControlDatabase } from '../support/control.ts';
import { application, blockersOf, deletePerson, execute, inventoryText, openRun, siteOf } from '../support/engine.ts';
import { aTry, executeCase, openLedger } from '../support/ledger.ts';
import { query } from '../support/postgres.ts';
import { startRelay } from '../support/relay.ts';
import { temporaryFolder } from '../support/run.ts';

test('objects are counted exactly when the database crashes just after their bytes have gone', async () => {
  const options = { dir: temporaryFolder(), port: 0, settings: { wal_writer_delay: '10s' } };
  await using server = await startPostgres(options);
  await query(
    server.superuserUrl,
    `create table people (id bigint primary key, joined date); create table files (person bigint, name text);
     insert into people values (7, '2025-03-01'); insert into files values (7, 'one'), (7, 'two')`,
  );
  const mediaDir = temporaryFolder();
  for (const name of ['one', 'two']) writeFileSync(join(mediaDir, name), 'bytes');
  const files = {
    table: 'files',
    match: { person: 'subject' },
    action: 'delete',
    objects: [{ store: 'media', key: '{name}' }],
  };
  const env = { APP_DATABASE_URL: server.superuserUrl, MEDIA_URL: pathToFileURL(mediaDir).href };
  const run = await openRun(siteOf(inventoryText({ rules: [files, deletePerson] }), env), '7');

  async function checkpoint() {
    if (readdirSync(mediaDir).length > 0) return [];
    process.kill(server.pid, 'SIGQUIT');
    return server.exited.then(() => []);
  }
  expect(await blockersOf(execute({ ...run, checkpoint }))).toEqual(['store_unavailable']);
  await using _ = await startPostgres({ ...options, port: server.port });
  expect((await execute(run))[0].rules).toContainEqual(
    expect.objectContaining({ table: 'files', rows: 2, objectsPurged: 2 }),
  );
});

async function openOneCase() {
  const inventory = { rules: [deletePerson] };
  const ledger = await openLedger(inventoryText(inventory), (await application('', inventory)).env);
  const caseId = await ledger.open('7');
  const read = () => getCase(ledger.services.control, caseId);
  return { ...ledger, read, ref: { caseId, executionId: (await read()).executionId } };
}

test('a step that wakes after its retry has verified the execution cannot block the case', async () => {
  await using ledger = await openOneCase();
  const { services, ref } = ledger;
  const straggler = attempt(services, { ...ref, access: 'write', signal: aTry.signal }, async () => {
    await executeCase(services, ref.caseId);
    throw new Blocked({ code: 'store_unavailable', message: 'A later attempt has taken over.' });
  });
  await expect(straggler).rejects.toThrow(CaseBlocked);
  expect(await ledger.read()).toMatchObject({ status: 'awaiting_review', blockers: [] });
});

test('a step that loses the control database is retried, however many tries it has had', async () => {
  await using ledger = await openOneCase();
  const { superuserUrl } = ledger.desk.database;
  await using gate = await openTransaction(superuserUrl, 'LOCK control.captured_value');
  const { planExecution } = createActivities(ledger.services, undefined, aTry.log);
  const logger = new DefaultLogger('ERROR');
  const lastTry = new MockActivityEnvironment({ attempt: attemptsBeforeBlocking }, { logger });
  const step = lastTry.run(planExecution, ledger.ref);
  const failure = step.catch((error) => error);
  await gate.untilWaitedFor();
  await query(
    superuserUrl,
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
  );
  await gate.commit();
  expect(await failure).toMatchObject({ type: 'Outage', nonRetryable: false });
  // Not through the pool, which may not have heard yet that the connection has closed.
  const cases = await query(superuserUrl, 'SELECT status, blockers FROM control.erasure_case');
  expect(cases).toEqual([{ status: 'erasing', blockers: [] }]);
});

test('an activity that only a newer release knows is not taken for a step', async () => {
  await using ledger = await openOneCase();
  const activities = createActivities(ledger.services, undefined, aTry.log);
  const newer = new MockActivityEnvironment({ activityType: 'archiveCase' }, { logger: new DefaultLogger('ERROR') });
  await expect(newer.run(activities.default, ledger.ref)).rejects.toThrow('has no activity archiveCase');
  expect(await ledger.read()).toMatchObject({ status: 'erasing', blockers: [] });
});

test('every way of missing the control database is a 503, and ends no replay or sweep', async () => {
  const url = new URL((await createControlDatabase()).serviceUrl);
  await using relay = await startRelay(Number(url.port));
  const databaseUrl = Object.assign(url, { port: relay.port }).href;
  await using control = await openControl({ databaseUrl, secret: 's'.repeat(32) });
  const ways = [
    () => control.prisma.transaction(async () => relay.down()),
    () => control.call('guard_faults'),
    () => getCase(control, crypto.randomUUID()),
    async () => await control.models.Case.first(),
  ];
  for (const way of ways) {
    const error = await way().catch((caught) => caught);
    expect(problemFor(error, aTry.log)).toMatchObject({ status: 503, code: 'control_unavailable' });
    expect(() => blockersFrom(error, { ...aTry, isLast: true })).toThrow(error);
  }
});
