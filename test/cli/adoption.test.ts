import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { schemaFile } from '../../src/inventory/json-schema.ts';
import { mermaidOf } from '../../src/inventory/mermaid.ts';
import { parseInventory } from '../../src/inventory/parse.ts';
import { packagePath } from '../../src/package-root.ts';
import { quietus } from '../support/cli.ts';
import { allRows } from '../support/drafts.ts';
import { application, deletePerson, inventoryText } from '../support/engine.ts';
import { temporaryFolder } from '../support/run.ts';

const match = { person_id: 'subject' };
const email = { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } };
const photos = {
  table: 'photos',
  match: { album_id: 'parent.id' },
  action: 'delete',
  objects: [{ store: 'media', key: '{key}' }],
};
const rules = [
  deletePerson,
  { table: 'albums', match, action: 'delete', children: [photos] },
  { table: 'loans', match, action: 'block', basis: 'A loan is open' },
];

async function albums() {
  const app = await application(
    `create table albums (id int primary key, person_id bigint references people);
     create table photos (album_id int references albums, key text);
     create table loans (person_id bigint, note text);
     insert into albums values (1, 7), (2, 8);
     insert into photos values (1, 'a'), (1, 'b'), (1, null), (2, 'c');
     insert into loans values (8, 'vouched for by seven@people.example');`,
    { identifiers: { email }, rules },
    ['a', 'b', 'c'],
  );
  const file = join(temporaryFolder(), 'inventory.yaml');
  writeFileSync(file, app.site.inventory.source);
  return { ...app, file, run: (...args: string[]) => quietus(app.env, ...args, '--inventory', file) };
}

test('plan gives the order and the counts that the erasure then has, and changes nothing', async () => {
  const app = await albums();
  const before = await allRows(app.database);
  const { code, stdout } = await app.run('plan', '007', '--json');
  expect([code, JSON.parse(stdout).blockers]).toEqual([0, []]);
  const planned = JSON.parse(stdout).rules.map(({ order, table, rows, objects }) => [order, table, rows, objects]);
  expect(planned).toEqual([
    [1, 'photos', 3, 2],
    [2, 'albums', 1, 0],
    [3, 'people', 1, 0],
  ]);
  expect([await allRows(app.database), app.files()]).toEqual([before, ['a', 'b', 'c']]);
  expect(await app.sql("select to_regnamespace('quietus') as journal")).toEqual([{ journal: null }]);

  const [{ rules: receipt }] = await app.erase();
  for (const [, table, rows, objectsPurged] of planned) {
    expect(receipt).toContainEqual(expect.objectContaining({ table, rows, objectsPurged }));
  }
});

test('plan and scan exit 1 on a blocker, a finding or an unknown key, and print no value', async () => {
  const app = await albums();
  const [blocked, found, unknown, keyless] = await Promise.all(
    [['plan', '8'], ['scan', '7'], ['scan', 'x'], ['plan']].map((args) => app.run(...args)),
  );
  expect(blocked).toMatchObject({ code: 1, stdout: expect.stringMatching(/A loan is open.*\(precondition\)/) });
  expect(found).toMatchObject({ code: 1, stdout: expect.stringMatching(/loans +note +email +1/) });
  expect(found.stderr).toContain('Searching table 1 of 4');
  expect(JSON.stringify([blocked, found])).not.toContain('people.example');
  expect(unknown).toMatchObject({ code: 1, stderr: 'No row of people has this id.\n' });
  expect(keyless.code).toBe(2);
});

test('init leaves an existing file alone, unless it is told to replace it', async () => {
  const app = await albums();
  expect(await app.run('init')).toMatchObject({ code: 1, stderr: expect.stringContaining('--update') });
  expect(readFileSync(app.file, 'utf8')).toBe(app.site.inventory.source);
  const { stdout } = await app.run('init', '--force', '--json');
  expect(JSON.parse(stdout).subject).toEqual({ table: 'people', key: 'id', witness: ['joined'], guessed: true });
});

test('schema prints the file that editors read', async () => {
  expect((await quietus({}, 'schema')).stdout).toBe(readFileSync(packagePath(schemaFile), 'utf8'));
});

test('the graph leads from the key to each rule and store, and a name stays a label', () => {
  const odd = { table: 'a"] --> <b>', where: 'sent_to = any (:email)', action: 'delete' };
  expect(mermaidOf(parseInventory(inventoryText({ identifiers: { email }, rules: [rules[1], odd] })))).toBe(
    `flowchart LR
  n0(["people.id"])
  n1(["email"])
  n0 -->|"id"| n1
  n2[("media")]
  subgraph n3["main"]
    n4["delete albums"]
    n5["delete photos"]
    n6["delete a#34;#93; --#62; #60;b#62;"]
  end
  n0 -->|"person_id"| n4
  n4 -->|"album_id"| n5
  n5 -->|"purge"| n2
  n1 -->|"where"| n6`,
  );
});
