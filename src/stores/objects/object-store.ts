/** Where bytes may be, relative to a store's root: one key, or every key under a prefix, which ends with `/`. */
export interface Place {
  readonly kind: 'key' | 'prefix';
  readonly name: string;
}

/** Something that exists under a key. A store adds what it needs to delete it, such as a version. */
export interface Found {
  readonly key: string;
}

/** Every method rejects with `StoreUnavailable` or `ObjectsUncertain`, and never with an error that quotes a key. */
export interface ObjectStore<Item extends Found = Found> {
  /** False where nothing can be listed: `find` then yields each place as given, and a confirmed purge is final. */
  readonly listable: boolean;
  /** False for a place that leaves the root, or that the store could not address exactly. Does no I/O. */
  contains(place: Place): boolean;
  /** Resolves if the root is there and answers. Creates nothing. */
  ping(): Promise<void>;
  /** Pages of every version, delete marker and unfinished upload at these places. Items may be purged meanwhile. */
  find(places: readonly Place[]): AsyncIterable<Item[]>;
  /** Resolves once each item is confirmed gone. */
  purge(items: readonly Item[]): Promise<void>;
  close(): void;
}
