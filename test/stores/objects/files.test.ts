import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { openObjectStore } from '../../../src/stores/objects/open.ts';
import { foundKeys, places, purgeAll } from '../../support/objects.ts';
import { temporaryFolder } from '../../support/run.ts';

function storeWith(...files: string[]) {
  const base = temporaryFolder();
  const root = join(base, 'média');
  for (const path of [join(base, 'outside/secret'), ...files.map((file) => join(root, file))]) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, 'bytes');
  }
  const store = openObjectStore('media', { type: 'objects', env: 'URL' }, { URL: pathToFileURL(root).href });
  const left = () => fs.readdirSync(root, { recursive: true }).toSorted();
  return { store, root, left, outside: join(base, 'outside') };
}

test('keys and prefixes go with their folders, and their neighbours stay', async () => {
  const { store, root, left } = storeWith('f/1', 'f/10', 'q/7/a', 'q/7/deep/é *', 'q/70/a');
  fs.mkdirSync(join(root, 'q/7/empty/emptier'), { recursive: true });
  await purgeAll(store, 'f/1', 'f/gone', 'f/10/under-a-file', 'q/7/', 'q/8/');
  expect(left()).toEqual(['f', 'f/10', 'q', 'q/70', 'q/70/a']);
  expect(await foundKeys(store, 'f/1', 'q/7/')).toEqual([]);
});

test('overlapping places find each file once, across pages', async () => {
  const { store, left } = storeWith(...Array.from({ length: 2100 }, (_, n) => `p/${n % 3}/${n}`));
  expect(await purgeAll(store, 'p/', 'p/', 'p/1/', 'p/0/0')).toBe(2100);
  expect(left()).toEqual([]);
});

test('a file that is left out of a purge keeps its folder', async () => {
  const { store, left } = storeWith('p/mine', 'p/shared');
  const [page] = await Array.fromAsync(store.find(places('p/')));
  await store.purge(page.filter(({ key }) => key === 'p/mine'));
  expect(left()).toEqual(['p', 'p/shared']);
});

test('a link is removed, and what it points to stays', async () => {
  const { store, root, left, outside } = storeWith('p/a');
  fs.symlinkSync(outside, join(root, 'p/folder'));
  fs.symlinkSync(join(outside, 'secret'), join(root, 'file'));
  fs.symlinkSync('nowhere', join(root, 'dangling'));
  expect(await purgeAll(store, 'p/', 'file', 'dangling')).toBe(4);
  expect(left()).toEqual([]);
  expect(fs.readdirSync(outside)).toEqual(['secret']);
});

test.each([
  'linked/secret',
  'linked/',
  'folder',
  '../outside/secret',
  '/folder/a',
  'folder//a',
  'folder/./a',
  '/',
  'a\0',
])('%j is uncertain, and the other keys still go', async (name) => {
  const { store, root, outside } = storeWith('mine', 'folder/a');
  fs.symlinkSync(outside, join(root, 'linked'));
  const error = await purgeAll(store, name, 'mine').catch((caught) => caught);
  expect([error.name, error.keys]).toEqual(['ObjectsUncertain', [name]]);
  expect(error.message).not.toContain('secret');
  expect(['mine', 'folder/a', '../outside/secret'].map((file) => fs.existsSync(join(root, file)))).toEqual([
    false,
    true,
    true,
  ]);
});

test('a folder that becomes a link after it was listed is not followed', async () => {
  const { store, root, outside } = storeWith('p/secret');
  const [page] = await Array.fromAsync(store.find(places('p/')));
  fs.rmSync(join(root, 'p'), { recursive: true });
  fs.symlinkSync(outside, join(root, 'p'));
  await expect(store.purge(page)).rejects.toMatchObject({ name: 'ObjectsUncertain' });
  expect(fs.readdirSync(outside)).toEqual(['secret']);
});

test('a missing root is an outage, and is not created', async () => {
  const { store, root } = storeWith();
  await expect(store.ping()).rejects.toThrow('root folder is missing');
  await expect(foundKeys(store, 'a')).rejects.toMatchObject({ name: 'StoreUnavailable' });
  expect(fs.existsSync(root)).toBe(false);
});

test('a root that vanishes or is replaced midway is an outage', async () => {
  const { store, root } = storeWith('a');
  const pages = store.find(places('a'))[Symbol.asyncIterator]();
  const { value: page } = await pages.next();
  fs.renameSync(root, `${root}-unmounted`);
  await expect(store.purge(page)).rejects.toThrow('root folder is missing');
  fs.mkdirSync(root);
  await expect(pages.next()).rejects.toThrow('root folder was replaced');
});
