import type { Stats } from 'node:fs';
import { lstat, readdir, rmdir, stat, unlink } from 'node:fs/promises';
import pMap, { pMapIterable } from 'p-map';
import { StoreUnavailable } from '../errors.ts';
import { Doubts } from './doubts.ts';
import { failureCode } from './failure-code.ts';
import type { Found, ObjectStore, Place } from './object-store.ts';
import { inPages, isPlainPath, prefixesOf, withoutOverlap } from './places.ts';

/** A path under the root with one character for each byte, since a file's name need not be UTF-8. */
type RawPath = string;

/** A file, a link, or an empty folder, whose path ends with `/`. */
interface FoundFile extends Found {
  readonly path: RawPath;
  /** The prefix under which it was found. Folders that its removal empties go too, up to this one. */
  readonly top?: RawPath;
}

type Way = 'open' | 'absent' | 'linked';

const concurrency = 16;
const linkedFolder = 'a folder on the way is a link, which is never followed';
/** Faults of one path. Any other is taken for a fault of the disk or the mount, which may pass. */
const refusals = new Set(['EACCES', 'EPERM', 'EROFS', 'EBUSY', 'EISDIR', 'ELOOP', 'ENAMETOOLONG']);

const raw = (key: string): RawPath => Buffer.from(key).toString('latin1');
const keyOf = (path: RawPath): string => Buffer.from(path, 'latin1').toString();

/** Objects as files under a folder. */
export class FileStore implements ObjectStore<FoundFile> {
  readonly listable = true;
  readonly #name: string;
  readonly #root: string;

  constructor(name: string, root: string) {
    this.#name = name;
    this.#root = root;
  }

  contains(place: Place): boolean {
    return isPlainPath(place);
  }

  async ping(): Promise<void> {
    await this.#rootIdentity();
  }

  async *find(places: readonly Place[]): AsyncGenerator<FoundFile[]> {
    const root = await this.#rootIdentity();
    const doubts = new Doubts(this.#name);
    yield* inPages(this.#search(withoutOverlap(doubts.addressable(places, this)), doubts));
    await this.#requireSameRoot(root);
    doubts.raise();
  }

  async purge(items: readonly FoundFile[]): Promise<void> {
    const root = await this.#rootIdentity();
    const doubts = new Doubts(this.#name);
    const ways = new Map<RawPath, Promise<Way>>();
    const emptied = new Set<RawPath>();

    const remove = async ({ key, path, top }: FoundFile): Promise<void> => {
      // Looked at again, since a folder may have been swapped for a link after `find`.
      const way = await this.#wayTo(path, ways);
      if (way === 'linked') doubts.add(key, linkedFolder);
      if (way !== 'open') return;
      if (!path.endsWith('/')) await unlessAbsent(unlink(this.#absolute(path)));
      for (const folder of prefixesOf(path)) if (top && folder.startsWith(top)) emptied.add(folder);
    };
    await pMap(items, (item) => remove(item).catch(this.#noting(item.key, doubts)), { concurrency });
    await this.#removeEmpty(emptied, doubts);

    await this.#requireSameRoot(root);
    doubts.raise();
  }

  close(): void {}

  async *#search(places: readonly Place[], doubts: Doubts): AsyncGenerator<FoundFile[]> {
    const ways = new Map<RawPath, Promise<Way>>();
    const look = async ({ kind, name }: Place): Promise<FoundFile[]> => {
      const path = raw(name);
      const way = await this.#wayTo(path, ways);
      if (way === 'linked') doubts.add(name, linkedFolder);
      if (way !== 'open') return [];
      if (kind === 'prefix') return this.#entries({ key: name, path, top: path });
      const entry = await unlessAbsent(lstat(this.#absolute(path)));
      if (entry?.isDirectory()) doubts.add(name, 'a key names a folder, which only a prefix may');
      return entry && !entry.isDirectory() ? [{ key: name, path }] : [];
    };
    const lookOrDoubt = async (place: Place): Promise<[Place, FoundFile[]]> => [
      place,
      (await look(place).catch(this.#noting(place.name, doubts))) ?? [],
    ];
    for await (const [place, entries] of pMapIterable(places, lookOrDoubt, { concurrency })) {
      yield* this.#descend(raw(place.name), entries, doubts);
    }
  }

  async *#descend(parent: RawPath, entries: readonly FoundFile[], doubts: Doubts): AsyncGenerator<FoundFile[]> {
    const isSubfolder = ({ path }: FoundFile): boolean => path.endsWith('/') && path !== parent;
    yield entries.filter((entry) => !isSubfolder(entry));
    for (const folder of entries.filter(isSubfolder)) {
      const inner = await this.#entries(folder).catch(this.#noting(folder.key, doubts));
      yield* this.#descend(folder.path, inner ?? [], doubts);
    }
  }

  /** What a folder holds, or the folder itself if that is nothing. */
  async #entries(folder: FoundFile): Promise<FoundFile[]> {
    const entries = await unlessAbsent(
      readdir(this.#absolute(folder.path), { withFileTypes: true, encoding: 'buffer' }),
    );
    if (entries?.length === 0) return [folder];
    return (entries ?? []).map((entry) => {
      const path = `${folder.path}${entry.name.toString('latin1')}${entry.isDirectory() ? '/' : ''}`;
      return { ...folder, key: keyOf(path), path };
    });
  }

  async #wayTo(path: RawPath, known: Map<RawPath, Promise<Way>>): Promise<Way> {
    for (const folder of prefixesOf(path)) {
      const way = await known.getOrInsertComputed(folder, async () =>
        wayThrough(await unlessAbsent(lstat(this.#absolute(folder.slice(0, -1))))),
      );
      if (way !== 'open') return way;
    }
    return 'open';
  }

  async #removeEmpty(folders: ReadonlySet<RawPath>, doubts: Doubts): Promise<void> {
    const remove = async (folder: RawPath): Promise<void> => {
      await unlessAbsent(rmdir(this.#absolute(folder))).catch((error: unknown) => {
        if (failureCode(error) !== 'ENOTEMPTY') this.#noting(keyOf(folder), doubts)(error);
      });
    };
    const byDepth = Map.groupBy(folders, (folder) => prefixesOf(folder).length);
    for (const [, level] of [...byDepth].toSorted(([a], [b]) => b - a)) await pMap(level, remove, { concurrency });
  }

  #noting(key: string, doubts: Doubts): (error: unknown) => undefined {
    return (error) => {
      const code = failureCode(error);
      if (!refusals.has(code)) throw new StoreUnavailable(this.#name, code);
      doubts.add(key, `the file system refused (${code})`);
    };
  }

  #absolute(path: RawPath): Buffer {
    return Buffer.from(`${raw(this.#root)}/${path}`, 'latin1');
  }

  async #rootIdentity(): Promise<string> {
    const root = await unlessAbsent(stat(this.#root)).catch((error: unknown) => {
      throw new StoreUnavailable(this.#name, `its root folder cannot be read (${failureCode(error)})`);
    });
    if (!root?.isDirectory()) throw new StoreUnavailable(this.#name, 'its root folder is missing');
    return `${root.dev}:${root.ino}`;
  }

  /** Every file looks absent once its volume is unmounted, so absence counts only if the root stayed the same. */
  async #requireSameRoot(before: string): Promise<void> {
    if ((await this.#rootIdentity()) !== before) throw new StoreUnavailable(this.#name, 'its root folder was replaced');
  }
}

function wayThrough(entry: Stats | undefined): Way {
  if (entry?.isSymbolicLink()) return 'linked';
  return entry?.isDirectory() ? 'open' : 'absent';
}

async function unlessAbsent<Result>(call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(failureCode(error))) return undefined;
    throw error;
  }
}
