import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readInventory } from '../../src/inventory/parse.ts';
import { packagePath } from '../../src/package-root.ts';
import { allRows } from '../support/drafts.ts';
import { openTerminal, pageOf } from '../support/manual.ts';
import { createDatabase } from '../support/postgres.ts';
import { temporaryFolder } from '../support/run.ts';

const guide = pageOf('docs/adopting.md');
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

test('the guide, followed to the letter, erases a customer and keeps their invoices', async () => {
  const database = await createDatabase();
  const blocks = { diff: applyDiff, sql: (text) => database.query(text) };
  await using terminal = openTerminal({ cwd, env: { APP_DATABASE_URL: database.url }, blocks });
  const { follow } = terminal;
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
