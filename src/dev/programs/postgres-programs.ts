import { existsSync, globSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cachedFolder } from './cache.ts';
import { isOnPath, programFromSetting, programsOnPath } from './find.ts';
import { installFromConda, unpackFromDebian } from './packages.ts';

export interface PostgresPrograms {
  /** The folder with `postgres`, `initdb` and `pg_dump`. */
  readonly bin: string;
  /** What those programs need in their environment. */
  readonly env: NodeJS.ProcessEnv;
}

export async function postgresPrograms(): Promise<PostgresPrograms> {
  const chosen = programFromSetting('QUIETUS_POSTGRES_BIN');
  const installed = chosen ? folderOf(chosen) : serverFolder([...programsOnPath('postgres'), ...debianServers('/')]);
  if (installed) return { bin: installed, env: {} };

  const folder = await cachedFolder({
    name: 'postgresql',
    remedy: 'Install PostgreSQL 15 or later, and put its `postgres` program on PATH or in QUIETUS_POSTGRES_BIN.',
    fill: fetchServer,
  });
  const libraries = globSync(join(folder, '{usr/,}lib/*-linux-gnu'));
  return {
    bin: serverFolder(debianServers(folder)) ?? join(folder, 'bin'),
    env: { LD_LIBRARY_PATH: libraries.join(':') },
  };
}

async function fetchServer(folder: string): Promise<void> {
  if (!isOnPath('apt-get')) return installFromConda(folder, 'postgresql');
  await unpackFromDebian(folder, 'postgresql');
  if (debianServers(folder).length === 0) throw new Error("This system's packages have no server that is new enough.");
}

function debianServers(root: string): string[] {
  return globSync(join(root, 'usr/lib/postgresql/{1[5-9],[2-9][0-9]}/bin/postgres')).toSorted().toReversed();
}

function serverFolder(servers: readonly string[]): string | undefined {
  return servers.map(folderOf).find((folder) => existsSync(join(folder, 'initdb')));
}

function folderOf(program: string): string {
  return dirname(realpathSync(program));
}
