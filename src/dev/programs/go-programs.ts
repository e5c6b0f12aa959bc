import { mkdir, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from './cache.ts';
import { isOnPath, programFromSetting, programsOnPath } from './find.ts';
import { installFromConda, unpackFromDebian } from './packages.ts';

// On Linux these two are taken in their x86-64 builds, the only ones that every conda-forge mirror has.
const needsEmulation = process.platform === 'linux' && process.arch !== 'x64';

/** The words that run Temporal's CLI. */
export async function temporalCommand(): Promise<string[]> {
  const installed = programFromSetting('QUIETUS_TEMPORAL_BIN') ?? programsOnPath('temporal')[0];
  if (installed) return [installed];
  const remedy = 'Install the Temporal CLI, and put it on PATH or in QUIETUS_TEMPORAL_BIN.';
  if (isOnPath('micromamba') && (!needsEmulation || isOnPath('apt-get'))) {
    return fromConda('temporalio-cli', 'temporal', remedy);
  }
  return [join(await cachedFolder({ name: 'temporal', remedy, fill: downloadWithSdk }), 'temporal')];
}

/** The words that run SeaweedFS. */
export async function seaweedCommand(): Promise<string[]> {
  const installed = programFromSetting('QUIETUS_WEED_BIN') ?? programsOnPath('weed')[0];
  if (installed) return [installed];
  return fromConda('seaweedfs', 'weed', 'Install micromamba, or put SeaweedFS on PATH or in QUIETUS_WEED_BIN.');
}

async function fromConda(name: string, program: string, remedy: string): Promise<string[]> {
  const platform = needsEmulation ? ['--platform', 'linux-64'] : [];
  const [folder, emulator] = await Promise.all([
    cachedFolder({ name, remedy, fill: (target) => installFromConda(target, ...platform, '--no-deps', name) }),
    needsEmulation ? emulatorCommand(remedy) : [],
  ]);
  return [...emulator, join(folder, 'bin', program)];
}

async function emulatorCommand(remedy: string): Promise<string[]> {
  const folder = await cachedFolder({
    name: 'qemu',
    remedy,
    fill: (target) => unpackFromDebian(target, 'qemu-user-static', 'libc6-amd64-cross'),
  });
  return [join(folder, 'usr/bin/qemu-x86_64-static'), '-L', join(folder, 'usr/x86_64-linux-gnu')];
}

// The SDK downloads the CLI only on the way to starting it.
async function downloadWithSdk(folder: string): Promise<void> {
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  await mkdir(folder);
  const environment = await TestWorkflowEnvironment.createLocal({
    server: { ip: '127.0.0.1', startupTimeout: '1m', executable: { type: 'cached-download', downloadDir: folder } },
  });
  await environment.teardown();
  const [download = 'temporal'] = await readdir(folder);
  await rename(join(folder, download), join(folder, 'temporal'));
}
