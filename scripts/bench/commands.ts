import { execFileSync } from 'node:child_process';
import { packagePath } from '../../src/package-root.ts';
import { program, startServers } from '../harness/deployment.ts';
import { elapsedMs, report, sideBySide } from './measure.ts';

await using servers = await startServers();
const env = await servers.loadExample();
const inventory = ['--inventory', packagePath('examples/community/inventory.yaml')];

const node =
  (...words: string[]) =>
  (): Promise<number> =>
    elapsedMs(() => execFileSync(process.execPath, words, { env, stdio: 'pipe' }));

const samples = await sideBySide({
  'node -e 0': node('-e', '0'),
  'quietus --help': node(program, '--help'),
  'quietus check': node(program, 'check', ...inventory),
  'quietus plan': node(program, 'plan', '3', ...inventory),
  'quietus scan': node(program, 'scan', '3', ...inventory),
});
report('Commands, on the community example', samples, { against: 'node -e 0' });
