// Times `init`, `check` and `init --update` on generated schemas of 100 and 1,000 tables.
import { execFile } from 'node:child_process';
import { mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { asOwner } from '../../src/control/owner.ts';
import { startPostgres } from '../../src/dev/postgres.ts';
import { program } from '../harness/deployment.ts';
import { acceptSuggestions } from '../harness/suggestions.ts';
import { elapsedMs, report, sideBySide } from './measure.ts';

const common = 'id bigint primary key, title text, amount int, status text, created_at timestamptz';

/** Ten tables: the subject's own with two generations below, mentions, records that stay, and reference data. */
const feature = (n: number): string => `
  create table kinds_${n} (${common});
  create table labels_${n} (${common}, kind bigint references kinds_${n});
  create table posts_${n} (${common}, user_id bigint not null references users, kind bigint references kinds_${n}, body text);
  create table parts_${n} (${common}, post bigint not null references posts_${n} on delete cascade);
  create table bits_${n} (${common}, part bigint not null references parts_${n});
  create table votes_${n} (${common}, user_id bigint not null references users, post bigint not null references posts_${n});
  create table tasks_${n} (${common}, approved_by bigint references users, watcher_ids bigint[]);
  create table invoices_${n} (${common}, user_id bigint not null references users, billing_address text);
  create table mails_${n} (${common}, email text);
  create table events_${n} (${common}, payload jsonb);
  insert into events_${n} (id, payload) select i, jsonb_build_object('user_id', i) from generate_series(1, 500) i;
  create index on posts_${n} (user_id); create index on parts_${n} (post); create index on votes_${n} (user_id);`;

await using folder = await mkdtempDisposable(join(tmpdir(), 'quietus-'));
await using postgres = await startPostgres({ dir: folder.path, port: 0, settings: { fsync: 'off' } });

/** Rejects unless the command exits 0. */
const timed =
  (env: NodeJS.ProcessEnv, ...words: string[]) =>
  (): Promise<number> =>
    elapsedMs(() => promisify(execFile)(process.execPath, [program, ...words], { env, maxBuffer: 2 ** 26 }));

async function timeSchema(features: number): Promise<void> {
  await asOwner(postgres.superuserUrl, (client) => client.query(`create database app_${features}`));
  const env = { APP_DATABASE_URL: new URL(`/app_${features}`, postgres.superuserUrl).href };
  await asOwner(env.APP_DATABASE_URL, async (client) => {
    await client.query('create table users (id bigint primary key, email text unique, created_at timestamptz)');
    for (let n = 0; n < features; n++) await client.query(feature(n));
    await client.query('analyze');
  });
  const [draft, answered] = [join(folder.path, 'draft.yaml'), join(folder.path, 'answered.yaml')];
  const init = timed(env, 'init', '--force', '--inventory', draft);
  await init();
  await writeFile(answered, acceptSuggestions(await readFile(draft, 'utf8')));
  const samples = await sideBySide({
    init,
    check: timed(env, 'check', '--inventory', answered),
    'init --update': timed(env, 'init', '--update', '--inventory', answered),
  });
  report(`A schema of ${(features * 10 + 1).toLocaleString('en')} tables`, samples);
}

await timeSchema(10);
await timeSchema(100);
