import type { Place } from './object-store.ts';

/**
 * Whether a place has one spelling and stays under the root. A file system, and many S3 servers, read `a//b` and
 * `a/./b` as `a/b`, which may be someone else's.
 */
export function isPlainPath({ kind, name }: Place): boolean {
  if (kind === 'prefix' && !name.endsWith('/')) return false;
  const segments = (kind === 'prefix' ? name.slice(0, -1) : name).split('/');
  return name.isWellFormed() && !name.includes('\0') && segments.every((part) => !['', '.', '..'].includes(part));
}

/** The prefixes that a name lies under, shortest first: `a/` and `a/b/` for both `a/b/c` and `a/b/`. */
export function prefixesOf(name: string): string[] {
  const prefixes: string[] = [];
  for (let end = name.indexOf('/'); end >= 0; end = name.indexOf('/', end + 1)) prefixes.push(name.slice(0, end + 1));
  return prefixes;
}

export function namesOf(places: readonly Place[], kind: Place['kind']): Set<string> {
  return new Set(places.filter((place) => place.kind === kind).map(({ name }) => name));
}

/** The same objects, each under one place only. */
export function withoutOverlap(places: readonly Place[]): Place[] {
  const prefixes = namesOf(places, 'prefix');
  const distinct = new Map(places.map((place) => [place.name, place])).values();
  return distinct.filter(({ name }) => !prefixesOf(name).some((over) => over !== name && prefixes.has(over))).toArray();
}

export const pageSize = 1000;

/** Regroups items into full pages, and a last one with the rest. */
export async function* inPages<Item>(groups: AsyncIterable<readonly Item[]>): AsyncGenerator<Item[]> {
  let page: Item[] = [];
  for await (const group of groups) {
    for (const item of group) {
      if (page.push(item) < pageSize) continue;
      yield page;
      page = [];
    }
  }
  if (page.length > 0) yield page;
}
