import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { isListening } from '../../src/dev/ports.ts';
import { startPostgres } from '../../src/dev/postgres.ts';
import { createDatabase, query, superuserUrl } from '../support/postgres.ts';
import { temporaryFolder } from '../support/run.ts';

test('data under a private folder survives a killed parent and a stale lock file', async () => {
  const dir = temporaryFolder();
  const script = `const { startPostgres } = await import(process.argv[1]);
    console.log((await startPostgres({ dir: process.argv[2], port: 0 })).superuserUrl);`;
  const module = new URL('../../src/dev/postgres.ts', import.meta.url).href;
  const parent = spawn(process.execPath, ['-e', script, module, dir], { stdio: ['ignore', 'pipe', 'inherit'] });
  const url = String(await once(parent.stdout, 'data')).trim();
  const lockFile = join(dir, 'cluster/data/postmaster.pid');
  const lock = readFileSync(lockFile, 'utf8');
  try {
    await query(url, 'CREATE TABLE notes AS SELECT 7 AS n');
    await expect(startPostgres({ dir, port: 0 })).rejects.toThrow('is in use by a PostgreSQL server');
  } finally {
    parent.kill('SIGKILL');
  }

  const second = await startPostgres({ dir, port: 0 });
  expect(await isListening(Number(new URL(url).port))).toBe(false);
  await second[Symbol.asyncDispose]();
  expect(await isListening(second.port)).toBe(false);
  expect(existsSync(lockFile)).toBe(false);

  const [{ pid: stranger }] = await query(
    superuserUrl(),
    "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'",
  );
  writeFileSync(lockFile, lock.replace(/^\d+/, stranger));
  await using third = await startPostgres({ dir, port: 0 });
  expect(await query(third.superuserUrl, 'TABLE notes')).toEqual([{ n: 7 }]);
  expect(statSync(dir).mode & 0o777).toBe(0o700);
});

test('nobody gets in without the password, or from elsewhere', async () => {
  const guess = Object.assign(new URL(superuserUrl()), { password: 'postgres' }).href;
  await expect(query(guess, 'SELECT 1')).rejects.toThrow('password authentication failed');
  expect(await query(superuserUrl(), 'SHOW listen_addresses')).toEqual([{ listen_addresses: '127.0.0.1' }]);
  expect(await query(superuserUrl(), 'SHOW unix_socket_directories')).toEqual([{ unix_socket_directories: '' }]);
});

test('a port in use is named, and nothing is created', async () => {
  const port = Number(new URL(superuserUrl()).port);
  const dir = join(temporaryFolder(), 'postgres');
  await expect(startPostgres({ dir, port })).rejects.toThrow(`Port ${port}, which PostgreSQL needs, is already in use`);
  expect(existsSync(dir)).toBe(false);
});

test('a cloned test database belongs to an ordinary role, and leaves its template alone', async () => {
  const template = await createDatabase();
  await template.query('CREATE TABLE notes AS SELECT 1 AS n');
  const clone = await createDatabase({ template });
  expect(await clone.query('DELETE FROM notes; SHOW is_superuser')).toEqual([{ is_superuser: 'off' }]);
  expect(await template.query('TABLE notes')).toEqual([{ n: 1 }]);
});
