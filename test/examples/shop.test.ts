import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readInventory } from '../../src/inventory/parse.ts';
import { packagePath } from '../../src/package-root.ts';
import { commandEnv, main } from '../support/cli.ts';
import { allRows } from '../support/drafts.ts';
import { createDatabase } from '../support/postgres.ts';
import { temporaryFolder } from '../support/run.ts';
import { until } from '../support/stack.ts';

const guide = readFileSync(packagePath('docs/adopting.md'), 'utf8');
const cwd = temporaryFolder();
const file = join(cwd, 'inventory.yaml');
symlinkSync(packagePath('examples'), join(cwd, 'examples'));

function applyDiff(diff: string) {
  for (const hunk of diff.split('@@\n')) {
    const [before, after] = [/^\+.*\n|^[ -]/gm, /^-.*\n|^[ +]/gm].map((marks) => hunk.replaceAll(marks, ''));
    const parts = readFileSync(file, 'utf8').split(`\n${before}`);
    expect({ before, occurrences: parts.length - 1 }).toEqual({ before, occurrences: 1 });
    writeFileSync(file, parts.join(`\n${after}`));
  }
}

/** Columns may be padded to any width, and `…` stands for anything. */
const patternOf = (line: string) =>
  new RegExp(`^ *${line.trim().split(/ +/).map(RegExp.escape).join(' +').replaceAll('…', '.*')}$`, 'm');

/** A terminal in the folder, which remembers its variables and stops `quietus dev` in the end. */
function openTerminal(env: object) {
  const options = { cwd, env: { ...commandEnv, ...env, NODE: process.execPath, MAIN: main } };
  const setUp = ['quietus() { exec "$NODE" "$MAIN" "$@"; }', 'exec 2>&1'];
  const shell = (command: string) => ['-c', [...setUp, command].join('\n')];
  return Object.assign(new AsyncDisposableStack(), {
    async run(command: string): Promise<string> {
      if (/^(export|set) /.test(command)) {
        setUp.push(command);
        return '';
      }
      if (!command.startsWith('quietus dev')) {
        return new Promise((resolve) => execFile('sh', shell(command), options, (_, output) => resolve(output)));
      }
      const child = spawn('sh', shell(`${command} --port 0`), options);
      const exited = once(child, 'exit');
      this.defer(async () => {
        child.kill();
        await exited;
      });
      let output = '';
      child.stdout.on('data', (chunk) => (output += chunk));
      await until(command, async () => output.includes('is running') || child.exitCode !== null);
      return output;
    },
  });
}

test('the guide, followed to the letter, erases a customer and keeps their invoices', async () => {
  const database = await createDatabase();
  await using terminal = openTerminal({ APP_DATABASE_URL: database.url });
  async function follow(text: string) {
    for (const [, language, block] of text.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
      if (language === 'diff') applyDiff(block);
      else if (language === 'sql') await database.query(block);
      else {
        for (const session of block.split(/^\$ /m).slice(1)) {
          const [command, ...shown] = session.trimEnd().split('\n');
          const output = await terminal.run(command);
          for (const line of shown) expect(output).toMatch(patternOf(line));
        }
      }
    }
  }
  const [adoption, erasure, upkeep] = guide.split(/^## [67]\. /m);
  await follow(adoption);
  const finished = await readInventory(packagePath('examples/shop/inventory.yaml'));
  expect((await readInventory(file)).checksum).toBe(finished.checksum);

  const before = await allRows(database);
  await follow(erasure);
  const after = await allRows(database);
  expect(after.filter((row) => !before.includes(row))).toEqual([
    expect.stringMatching(/^customers \(2,\w{32}@erased\.invalid,erased,erased,1,/),
    expect.stringMatching(/^customers \(3,customer3@shop\.example,"Customer 3",\w{32},,/),
    expect.stringMatching(/^invoices \(3,2,.*"Customer 2","2 Example Street",\)$/),
    expect.stringMatching(/^invoices \(4,2,.*"Customer 2","2 Example Street",\)$/),
  ]);
  expect(after.filter((row) => /customer2@|^(reviews|sessions) \(\w+,2\b|^wishlist_items \(2,/i.test(row))).toEqual([]);
  expect(before.length - after.length).toBe(5);
  expect(readdirSync(join(cwd, 'media/reviews'))).toEqual(['1.jpg', '3.jpg']);

  await follow(upkeep);
  const schema = /\$schema=(.*)/.exec(readFileSync(file, 'utf8'))[1];
  expect(existsSync(join(cwd, schema))).toBe(true);
});
