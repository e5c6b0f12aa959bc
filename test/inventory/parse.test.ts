import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { parseInventory, readInventory } from '../../src/inventory/parse.ts';
import { packagePath } from '../../src/package-root.ts';
import { temporaryFolder } from '../support/run.ts';

const clean = readFileSync(packagePath('examples/community/inventory.yaml'), 'utf8');

function saved(content: string | Buffer) {
  const file = join(temporaryFolder(), 'inventory.yaml');
  writeFileSync(file, content);
  return readInventory(file);
}

const reversed = (node) =>
  node?.constructor?.name === 'Object'
    ? Object.fromEntries(
        Object.entries(node)
          .toReversed()
          .map(([key, value]) => [key, reversed(value)]),
      )
    : node;

test.each([
  ['a byte-order mark', `\uFEFF${clean}`],
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['CR', clean.replaceAll('\n', '\r')],
  ['no last line end', clean.trimEnd()],
  ['spaces at the ends of lines', clean.replaceAll('\n', '  \n')],
  ['document markers', `---\n${clean}...\n`],
  ['other quotes and indents', stringify(parse(clean), { indent: 4, defaultStringType: 'QUOTE_SINGLE' })],
  ['its keys in reverse, as JSON', JSON.stringify(reversed(parse(clean)))],
])('a file saved with %s has the same checksum', async (_, content) => {
  expect((await saved(content)).checksum).toBe(parseInventory(clean).checksum);
});

test('a byte-order mark that reaches the parser as text changes nothing either', () => {
  expect(parseInventory(`\uFEFF${clean}`).checksum).toBe(parseInventory(clean).checksum);
});

const small = `version: 1
subject: { table: users, key: id }
scopes:
  account:
    rules:
      - table: users
        match: { id: subject }
        action: delete
`;

test('a change of meaning changes the checksum, and an alias does not', () => {
  const { checksum } = parseInventory(`${small}ignore: { a: Lookup, b: Lookup }`);
  expect(parseInventory(`${small}ignore: { a: &why Lookup, b: *why }`).checksum).toBe(checksum);
  expect(parseInventory(`${small}ignore: { a: Lookup, c: Lookup }`).checksum).not.toBe(checksum);
});

test('a value reaches the database as it was typed', () => {
  const set = 'redact\n        set: { zip: 01234, big: 9007199254740993, price: 1.50, country: NO, born: 1970-01-01 }';
  expect(parseInventory(small.replace('delete', set)).scopes['account'].rules[0].set).toEqual({
    zip: '01234',
    big: '9007199254740993',
    price: '1.50',
    country: 'NO',
    born: '1970-01-01',
  });
});

test.each([
  ['UTF-16', Buffer.from(`\uFEFF${small}`, 'utf16le'), 1, 'UTF-8'],
  ['UTF-16 with no mark', Buffer.from(small, 'utf16le'), 1, 'Save it as UTF-8'],
  ['Windows-1252', Buffer.from(`${small}outside: [Café]`, 'latin1'), 1, 'UTF-8'],
  ['a tab', small.replace('    rules', '\trules'), 5, 'Indent with spaces'],
  ['no-break spaces', small.replace('  account', '\u00A0\u00A0account'), 4, 'no-break spaces'],
  ['a no-break space after a key', small.replace('action: ', 'action:\u00A0'), 8, 'no-break spaces'],
  ['a repeated key', `${small}        action: retain`, 9, 'action is repeated from line 8'],
  ['a repeated key and CRLF', `${small}"version": 1\n`.replaceAll('\n', '\r\n'), 9, 'repeated from line 1'],
  ['too little indent', small.replace(' match', 'match'), 7, 'Check the indent'],
  ['an indent that moves a key', small.replace('    action', 'action'), 8, 'no key named action here'],
  ['a second document', `${small}---\n${small}`, 9, 'Remove the --- line'],
  ['a misspelt key', small.replace('match', 'mach'), 7, 'Did you mean match?'],
  ['an alias with no anchor', `${small}outside: *elsewhere`, 1, 'elsewhere'],
  ['nothing in it', '', 1, 'This is not an inventory'],
])('a file with %s is refused with the line and the cause', async (_, content, line, cause) => {
  const { message } = await saved(content).catch((error) => error);
  expect(message.split(/\n(?=\S)/).find((problem) => problem.includes(cause))).toContain(`inventory.yaml:${line} `);
});

const times = (length: number, item: (n: number) => string) => Array.from({ length }, (_, n) => item(n));
const tenfold = (n: number) => times(10, () => `*a${n}`).join();
const listRule = `{ table: [${times(30, (n) => `t${n}`).join()}], action: delete, children: [`;

test.each([
  ['is huge', `${small}#${'.'.repeat(2 ** 21)}`, 'larger than 2 MiB'],
  ['nests without end', `${small}outside: ${'['.repeat(1e6)}`, 'nests deeper than 40'],
  ['multiplies lists', `a0: &a0 [x]\n${times(30, (n) => `a${n + 1}: &a${n + 1} [${tenfold(n)}]\n`).join('')}`, 'alias'],
  [
    'multiplies merges',
    `a0: &a0 {x: 1}\n${times(30, (n) => `a${n + 1}: &a${n + 1} {<<: [${tenfold(n)}]}\n`).join('')}`,
    'alias',
  ],
  ['multiplies a long text', `${small}outside: [&a0 ${'x'.repeat(1e6)}, ${tenfold(0)}]`, 'expands to more'],
  ['contains itself', `${small}outside: &self [*self]`, 'expands to more'],
  ['is all aliases', `${small}outside: [${times(6000, (n) => `&a${n} x, *a${n}`).join()}]`, 'anchors and aliases'],
  ['multiplies lists of tables', `${small}      - ${listRule.repeat(12)}${']}'.repeat(12)}`, 'unfolds to more'],
  [
    'has endless identifiers',
    `${small}identifiers: {${times(201, (n) => `i${n}: { kind: id, table: t }`).join()}}`,
    '200 identifiers',
  ],
])('a file that %s is refused', async (_, content, cause) => {
  await expect(saved(content)).rejects.toThrow(cause);
});

test('five thousand ignored tables are within the limits', () => {
  const { ignore } = parseInventory(`${small}ignore:\n${times(5000, (n) => `  t${n}: Lookup\n`).join('')}`);
  expect(Object.keys(ignore)).toHaveLength(5000);
});
