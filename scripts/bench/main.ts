import { spawnSync } from 'node:child_process';
import { availableParallelism, machine, totalmem } from 'node:os';
import { join } from 'node:path';

const benchmarks = [
  'commands',
  'rows',
  'growth',
  'application',
  'small-cases',
  'objects',
  'replay',
  'ledger-size',
  'queue',
  'large-schema',
];

const [first, ...rest] = process.argv.slice(2);
const named = benchmarks.filter((name) => name === first);
if (first && !first.startsWith('--') && named.length === 0) {
  console.error(`Usage: npm run bench -- [${benchmarks.join('|')} [PART...]] [--rounds N] [--objects N]`);
  process.exit(2);
}

console.log(
  `${availableParallelism()} ${machine()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, Node.js ${process.version}`,
);
// Each in a process of its own, so that none inherits another's servers or garbage.
for (const name of named.length > 0 ? named : benchmarks) {
  const words = [join(import.meta.dirname, `${name}.ts`), ...(named.length > 0 ? rest : process.argv.slice(2))];
  if (spawnSync(process.execPath, words, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
