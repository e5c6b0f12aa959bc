import { execFile } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { postgresPrograms } from '../../src/dev/programs/postgres-programs.ts';
import { query, superuserUrl, type TestDatabase } from './postgres.ts';
import { temporaryFolder } from './run.ts';

async function run(program: string, ...words: string[]) {
  const { bin, env } = await postgresPrograms();
  await promisify(execFile)(join(bin, program), words, { env });
}

/** A real `pg_dump`. */
export async function backUp({ name, owner, superuserUrl: url }: TestDatabase, ...options: string[]) {
  const file = join(temporaryFolder(), 'dump');
  await run('pg_dump', '--format=custom', `--file=${file}`, ...options, url);
  return {
    /** Replaces the whole database, which cuts every connection to it. */
    async restore() {
      await query(superuserUrl(), `CREATE DATABASE ${name}_new OWNER ${owner}`);
      await run('pg_restore', '--single-transaction', `--dbname=${superuserUrl(`${name}_new`)}`, file);
      await query(superuserUrl(), `DROP DATABASE ${name} WITH (FORCE)`);
      await query(superuserUrl(), `ALTER DATABASE ${name}_new RENAME TO ${name}`);
    },
    async restoreTable(table: string) {
      await query(url, `DELETE FROM ${table}`);
      await run('pg_restore', '--data-only', `--table=${table}`, `--dbname=${url}`, file);
    },
  };
}

export function backUpFolder(folder: string) {
  const copy = temporaryFolder();
  cpSync(folder, copy, { recursive: true });
  return {
    restore() {
      for (const entry of readdirSync(folder)) rmSync(join(folder, entry), { recursive: true });
      cpSync(copy, folder, { recursive: true });
    },
  };
}
