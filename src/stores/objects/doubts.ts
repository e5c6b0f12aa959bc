import { ObjectsUncertain } from '../errors.ts';
import type { ObjectStore, Place } from './object-store.ts';

/** Gathers the keys that cannot be confirmed as gone, so that one of them does not keep the others from going. */
export class Doubts {
  readonly #store: string;
  readonly #keys = new Set<string>();
  readonly #causes = new Set<string>();

  constructor(store: string) {
    this.#store = store;
  }

  add(key: string, cause: string): void {
    this.#keys.add(key);
    this.#causes.add(cause);
  }

  has(key: string): boolean {
    return this.#keys.has(key);
  }

  /** The places that the store can address. The others become doubts. */
  addressable(places: readonly Place[], store: Pick<ObjectStore, 'contains'>): Place[] {
    const { inside = [], outside = [] } = Object.groupBy(places, (place) =>
      store.contains(place) ? 'inside' : 'outside',
    );
    for (const { name } of outside) this.add(name, 'a key is not a plain path under the root');
    return inside;
  }

  raise(): void {
    if (this.#keys.size > 0) throw new ObjectsUncertain(this.#store, [...this.#keys], [...this.#causes].join('; '));
  }
}
