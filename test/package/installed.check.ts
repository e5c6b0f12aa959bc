// Run by `npm run test:package`, apart from the other tests, since it installs from the registry.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/package-root.ts';
import { openTerminal, pageOf } from '../support/manual.ts';
import { temporaryFolder } from '../support/run.ts';

const cwd = temporaryFolder();
const npm = (folder: string, ...words: string[]) =>
  execFileSync('npm', words, { cwd: folder, encoding: 'utf8' }).trim();

/** With QUIETUS_PACKAGE_FROM=git it is the last commit, which npm builds itself. */
function source() {
  if (process.env.QUIETUS_PACKAGE_FROM === 'git') return `git+${pathToFileURL(packagePath('.')).href}`;
  const name = npm(packagePath('.'), 'pack', '--silent', '--pack-destination', cwd).split('\n').at(-1);
  return join(cwd, name);
}

test("the installed package follows the README from a request to the case's completion", async () => {
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  npm(cwd, 'install', '--prefer-offline', '--no-audit', '--no-fund', source());
  expect(['typescript', 'jest', 'vite'].filter((name) => existsSync(join(cwd, 'node_modules', name)))).toEqual([]);
  symlinkSync('node_modules/quietus/examples', join(cwd, 'examples'));

  await using terminal = openTerminal({ cwd, program: join(cwd, 'node_modules/.bin/quietus'), blocks: { sh() {} } });
  const [, admin] = /Admin UI +(\S+)/.exec(await terminal.run('quietus dev')) ?? [];
  await terminal.follow(pageOf('README.md'));

  const [, script] = /src="(.*?\.js)"/.exec(await (await fetch(admin)).text());
  expect((await fetch(new URL(script, admin))).headers.get('content-type')).toContain('javascript');
  const client = `import { Quietus } from 'quietus'; console.log((await new Quietus().get('${terminal.values.case}')).status)`;
  writeFileSync(join(cwd, 'client.js'), client);
  expect(await terminal.run('node client.js')).toBe('completed\n');
  const { exports } = JSON.parse(readFileSync(join(cwd, 'node_modules/quietus/package.json'), 'utf8'));
  expect(existsSync(join(cwd, 'node_modules/quietus', exports['.'].types))).toBe(true);
}, 600_000);
