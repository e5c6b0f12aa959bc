// Installs the dependencies unless node_modules already matches the lock file. It runs before any of them exist.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { packagePath } from '../src/package-root.ts';

type Packages = Record<string, { version?: string; optional?: boolean }>;

function packagesIn(lockFile: string): Packages {
  if (!existsSync(packagePath(lockFile))) return {};
  const { packages }: { packages: Packages } = JSON.parse(readFileSync(packagePath(lockFile), 'utf8'));
  return packages;
}

const installed = packagesIn('node_modules/.package-lock.json');
const wanted = Object.entries(packagesIn('package-lock.json')).filter(([path]) => path !== '');
const isCurrent =
  wanted.length > 0 &&
  wanted.every(([path, { version, optional }]) => (installed[path] ? installed[path].version === version : optional));

if (!isCurrent) {
  // Not `npm ci`, which empties node_modules under whatever is running from it.
  const flags = ['--include=dev', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', ['install', ...flags], { cwd: packagePath('.'), stdio: 'inherit' });
  process.exitCode = status ?? 1;
}
