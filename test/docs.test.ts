import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { erasureRequest } from '../src/api/schemas/erasures.ts';
import { program } from '../src/cli/program.ts';
import { parseInventory } from '../src/inventory/parse.ts';
import { packagePath } from '../src/package-root.ts';
import { pageOf } from './support/manual.ts';

const pages = globSync(['*.md', 'docs/*.md'], { cwd: packagePath('.') });
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, part]) => part);
const anchorsOf = (page: string) =>
  found(pageOf(page), /^#+ (.*)/gm).map((title) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The words of a command line that the program would not take. */
function unknownWords(line: string) {
  const words = line
    .replaceAll(/"[^"]*"|#.*|[|>] .*/g, '')
    .replaceAll(/[[\]]/g, '')
    .trim()
    .split(/ +/);
  let command = program;
  while (command.commands.length > 0 && words.length > 0) {
    const named = command.commands.find((child) => child.name() === words[0]);
    const next = named ?? (words[0].startsWith('--') && command.commands[0]);
    if (!next) return words;
    if (named) words.shift();
    command = next;
  }
  return words.filter((word) => word.startsWith('--') && !command.options.some(({ long }) => long === word));
}

describe.each(pages)('%s', (page) => {
  const text = pageOf(page);

  test('links to pages and headings that exist', () => {
    const broken = found(text, /\]\((?!http)(.*?)\)/g).filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(packagePath(target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('shows only commands, options and scripts that exist', () => {
    const lines = found(text, /(?:^|^\$ (?:\w+=\S+ )*|`)quietus ([a-z][^`\n]*)/gm);
    expect(lines.filter((line) => unknownWords(line).length > 0)).toEqual([]);
    const { scripts } = JSON.parse(pageOf('package.json'));
    expect(found(text, /npm run ([\w:-]+)/g).filter((name) => !scripts[name])).toEqual([]);
  });
});

test('a command or an option that does not exist would be caught', () => {
  expect(['purge 3', 'cases shew ID', 'erase 3 --now'].map(unknownWords)).toEqual([
    ['purge', '3'],
    ['shew', 'ID'],
    ['--now'],
  ]);
});

test('the README links to every page, and the page on the command line names every command', () => {
  expect(pages.filter((page) => page.startsWith('docs') && !pageOf('README.md').includes(`(${page})`))).toEqual([]);
  const names = program.commands.flatMap((command) => [
    command.name(),
    ...command.commands.slice(1).map((child) => `${command.name()} ${child.name()}`),
  ]);
  expect(names.filter((name) => !new RegExp(`\`(quietus )?${name}\\b`).test(pageOf('docs/cli.md')))).toEqual([]);
});

test("the API page's request is one that the API takes", () => {
  const [body] = found(pageOf('docs/api.md'), /--json '(.*?)'/gs);
  expect(erasureRequest.parse(JSON.parse(body))).toMatchObject({ subject: '5' });
});

// The reference's own examples are checked against a database, beside the inventory's tests.
test.each(['docs/retention.md', 'docs/object-stores.md'])('the excerpts in %s fit into an inventory', (page) => {
  const whole = parse(pageOf('examples/shop/inventory.yaml'));
  const [excerpt] = found(pageOf(page), /^```yaml\n(.*?)^```/gms).map((block) => parse(block));
  const inventory = parseInventory(stringify({ ...whole, ...excerpt, stores: { ...whole.stores, ...excerpt.stores } }));
  expect(inventory).toMatchObject(excerpt);
});
