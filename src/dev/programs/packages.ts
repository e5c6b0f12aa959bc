import { execFile } from 'node:child_process';
import { glob, mkdir, mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

export async function installFromConda(folder: string, ...packagesAndFlags: string[]): Promise<void> {
  const flags = ['--quiet', '--yes', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
  await run('micromamba', ['create', ...flags, ...packagesAndFlags]);
}

/** Unpacks Debian packages and whatever they need that the system lacks. It needs no root, and installs nothing. */
export async function unpackFromDebian(folder: string, ...packages: string[]): Promise<void> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'quietus-apt-'));
  await mkdir(join(scratch.path, 'lists/partial'), { recursive: true });
  await mkdir(join(scratch.path, 'archives/partial'), { recursive: true });
  const options = [`Dir::State::Lists=${scratch.path}/lists`, `Dir::Cache=${scratch.path}`, 'Debug::NoLocking=true'];
  const apt = ['-qq', ...options.flatMap((option) => ['-o', option])];

  await run('apt-get', [...apt, 'update']);
  await run('apt-get', [...apt, 'install', '--download-only', '--reinstall', '--no-install-recommends', ...packages]);
  for await (const archive of glob(join(scratch.path, 'archives/*.deb'))) {
    await run('dpkg-deb', ['--extract', archive, folder]);
  }
}
