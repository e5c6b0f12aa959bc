import { pMapIterable } from 'p-map';
import type { Found, Place } from './object-store.ts';
import { namesOf, prefixesOf } from './places.ts';

/** Where a listing was cut short: within or after `key`. */
export interface Marker {
  readonly key: string | undefined;
  readonly id: string | undefined;
}

export interface ListRequest {
  readonly prefix: string;
  /** Only the key that equals the prefix is wanted. */
  readonly exact: boolean;
  readonly after: Marker | undefined;
}

export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly next: Marker | undefined;
}

interface Task<Item> {
  readonly places: readonly Place[];
  readonly prefix: string;
  readonly after?: Marker;
  /** Items at the marker. They are given out only after the next page is read, so that the marker still exists. */
  readonly held?: readonly Item[];
}

interface Outcome<Item> {
  readonly found: readonly Item[];
  readonly tasks: readonly Task<Item>[];
}

const concurrency = 8;
/** A full page costs about as much as this many listings of one place. */
const placesWorthAPage = 8;

/**
 * Lists what is at these places, which must not overlap. It asks for one page under their common prefix, reads on
 * while pages are rich in wanted keys, and otherwise splits the places by their next character. So close keys share
 * pages, and a large bucket is never walked.
 *
 * It does not jump ahead to a marker of its own making: some servers list folder by folder, not in byte order, and a
 * key that was jumped over would be reported as gone.
 */
export async function* searchByPrefix<Item extends Found>(
  places: readonly Place[],
  list: (request: ListRequest) => Promise<Listing<Item>>,
): AsyncGenerator<readonly Item[]> {
  const run = async (task: Task<Item>): Promise<Outcome<Item>> => {
    const exact = task.places.length === 1 && task.places[0]?.kind === 'key';
    const page = await list({ prefix: task.prefix, exact, after: task.after });
    return task.places.length === 1 ? readOnePlace(task, page, exact) : readGroup(task, page);
  };
  let tasks = tasksFor<Item>(places);
  while (tasks.length > 0) {
    const round = tasks;
    tasks = [];
    for await (const outcome of pMapIterable(round, run, { concurrency })) {
      tasks.push(...outcome.tasks);
      yield outcome.found;
    }
  }
}

function readOnePlace<Item extends Found>(task: Task<Item>, page: Listing<Item>, exact: boolean): Outcome<Item> {
  const earlier = task.held ?? [];
  const items = page.items.filter(isAt(task.places));
  const cut = page.next?.key;
  // A key sorts before every longer key that begins with it.
  if (!page.next || (exact && cut !== task.prefix)) return { found: [...earlier, ...items], tasks: [] };
  return {
    found: [...earlier, ...items.filter(({ key }) => key !== cut)],
    tasks: [{ ...task, after: page.next, held: items.filter(({ key }) => key === cut) }],
  };
}

function readGroup<Item extends Found>(task: Task<Item>, page: Listing<Item>): Outcome<Item> {
  if (!page.next && !task.after) return { found: page.items.filter(isAt(task.places)), tasks: [] };

  // A part of a listing settles only the keys that lie wholly inside it.
  const keys = namesOf(task.places, 'key');
  const found = page.items.filter(({ key }) => keys.has(key) && key !== page.next?.key && key !== task.after?.key);
  const settled = new Set(found.map(({ key }) => key));
  const places = task.places.filter(({ name }) => !settled.has(name));
  if (page.next && Math.min(settled.size, places.length) > placesWorthAPage) {
    return { found, tasks: [{ ...task, places, after: page.next }] };
  }
  const { length } = commonPrefix(places);
  const branches = Map.groupBy(places, ({ name }) => name.codePointAt(length));
  return { found, tasks: [...branches.values()].flatMap((branch) => tasksFor<Item>(branch)) };
}

function tasksFor<Item>(places: readonly Place[]): Task<Item>[] {
  if (places.length > placesWorthAPage) return [{ places, prefix: commonPrefix(places) }];
  return places.map((place) => ({ places: [place], prefix: place.name }));
}

function isAt(places: readonly Place[]): (item: Found) => boolean {
  const keys = namesOf(places, 'key');
  const prefixes = namesOf(places, 'prefix');
  return ({ key }) => keys.has(key) || prefixesOf(key).some((prefix) => prefixes.has(prefix));
}

function commonPrefix(places: readonly Place[]): string {
  let prefix = places[0]?.name ?? '';
  for (const { name } of places) {
    while (!name.startsWith(prefix) || !prefix.isWellFormed()) prefix = prefix.slice(0, -1);
  }
  return prefix;
}
