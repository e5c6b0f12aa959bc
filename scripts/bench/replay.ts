// `quietus replay --wait` after a restore of the community that brings back 10,000 of its 20,000 accounts.
import assert from 'node:assert/strict';
import { cp, glob, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import pMap from 'p-map';
import { seedCommunity } from '../../examples/community/seed.ts';
import { asOwner } from '../../src/control/owner.ts';
import { packagePath } from '../../src/package-root.ts';
import { deploy, startServers } from '../harness/deployment.ts';
import { addErased, runCommand, runIn, type ErasedSubject } from './ledger.ts';
import { elapsedMs, report, sideBySide } from './measure.ts';

const subjects = 10_000;
// Runs of five, so that accounts with one, two and three devices are all among them.
const isErased = 'a.id % 10 < 5';

const erasedSubjects = `
  with object as (
    select b.account_id, o.* from evidence_objects o join evidence_sessions s on s.id = o.session_id
      join account_contributor_bindings b using (contributor_id)),
  place as (
    select account_id, 'key' as kind, 'final/' || storage_key as name from object where storage_key is not null
    union all select account_id, 'prefix', 'quarantine/' || id || '/' from object
    union all select account_id, 'key', 'copies/' || c.storage_key from evidence_copies c join object on id = object_id
    union all select account_id, 'key', 'training/' || d.storage_key from training_derivatives d join object on id = object_id
    union all select account_id, 'key', 'exports/' || archive_key from export_ledger),
  pages as (
    select account_id, json_agg(json_build_object(
      'rule', '', 'scope', 'media', 'database', 'app', 'store', 'media', 'kind', kind, 'names', array[name])) as pages
    from place group by account_id)
  select a.id::text as key, jsonb_build_array(created_at at time zone 'UTC')::text as witness, coalesce(pages, '[]') as pages,
    (select json_agg(v) from (
      select 'contributor' as identifier, 'id' as kind, contributor_id as value from account_contributor_bindings where account_id = a.id
      union all select 'email', 'email', address from account_addresses where account_id = a.id and verified) v) as values
  from accounts a left join pages on account_id = a.id where ${isErased} order by a.id`;

await using servers = await startServers();
const urlOf = (database: string): string => new URL(`/${database}`, servers.superuserUrl).href;
const [backupDir, mediaDir] = [join(servers.dir, 'backup'), join(servers.dir, 'media')];
// So that no checkpoint and no vacuum falls on one method alone.
const steady = [
  "alter system set max_wal_size = '8GB'",
  'alter system set autovacuum = off',
  'select pg_reload_conf()',
];
await runIn(servers, 'postgres', ...steady, 'create database backup');
await seedCommunity({ databaseUrl: urlOf('backup'), mediaDir: backupDir, accounts: 2 * subjects, seed: 7 });
const erased = await runIn<ErasedSubject>(servers, 'backup', 'vacuum analyze', erasedSubjects);

/** Every row, less what is random in it, and every file. */
async function outcome(): Promise<unknown> {
  const tables = await runIn<{ name: string }>(
    servers,
    'app',
    "select relid::regclass::text as name from pg_stat_user_tables where schemaname <> 'quietus' order by 1",
  );
  const sums = tables.map(
    ({ name }) =>
      `(select sum(hashtext(regexp_replace(t::text, '(former|anon)-[\\w-]+', '', 'g'))) from ${name} t) as "${name}"`,
  );
  const files = await Array.fromAsync(glob('**/*.*', { cwd: mediaDir }));
  return [await runIn(servers, 'app', `select ${sums.join()}`), files.toSorted()];
}

async function restore(): Promise<void> {
  const copy = 'create database app template backup strategy file_copy';
  await runIn(servers, 'postgres', 'drop database if exists app with (force)', copy);
  await rm(mediaDir, { recursive: true, force: true });
  await cp(backupDir, mediaDir, { recursive: true });
  // Reading it all leaves it cached for either method.
  await outcome();
}

await restore();
const inventory = await readFile(packagePath('examples/community/inventory.yaml'), 'utf8');
await using deployment = await deploy(servers, inventory, {
  APP_DATABASE_URL: urlOf('app'),
  MEDIA_URL: pathToFileURL(mediaDir).href,
});
await addErased(servers, deployment, erased);
await Promise.all([deployment.launch('worker'), deployment.launch('serve')]);

const byHand = await readFile(join(import.meta.dirname, 'replay-by-hand.sql'), 'utf8');
async function replayByHand(): Promise<void> {
  const files = await asOwner(urlOf('app'), async (client) => {
    await client.query('set jit = off');
    await client.query('create temp table gone as select unnest($1::bigint[]) as id', [erased.map(({ key }) => key)]);
    return [await client.query<{ path: string }>(byHand)].flat().at(-1)!.rows;
  });
  await pMap(files, ({ path }) => rm(join(mediaDir, path), { recursive: true }), { concurrency: 16 });
}

let expected: unknown;
const afterRestore = (method: () => Promise<unknown>) => async (): Promise<number> => {
  await restore();
  const ms = await elapsedMs(method);
  const left = await outcome();
  assert.deepEqual(left, (expected ??= left));
  return ms;
};

const samples = await sideBySide({
  'Hand-written SQL': afterRestore(replayByHand),
  'quietus replay --wait': afterRestore(() => runCommand(deployment, ['replay', '--wait'])),
});
report(`Replaying ${subjects.toLocaleString('en')} small subjects`, samples, { against: 'Hand-written SQL' });
