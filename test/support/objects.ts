import type { ObjectStore, Place } from '../../src/stores/objects/object-store.ts';

/** A name that ends with `/` is a prefix. */
export const places = (...names: string[]): Place[] =>
  names.map((name) => ({ kind: name.endsWith('/') ? 'prefix' : 'key', name }));

export async function foundKeys(store: ObjectStore, ...names: string[]): Promise<string[]> {
  const pages = await Array.fromAsync(store.find(places(...names)));
  return pages
    .flat()
    .map(({ key }) => key)
    .toSorted();
}

/** Purges page by page, as the engine does, and counts the items. */
export async function purgeAll(store: ObjectStore, ...names: string[]): Promise<number> {
  let count = 0;
  for await (const page of store.find(places(...names))) {
    await store.purge(page);
    count += page.length;
  }
  return count;
}
