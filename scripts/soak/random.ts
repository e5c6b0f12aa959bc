import { hash } from 'node:crypto';

export interface Random {
  /** A whole number from 0 up to, and not including, `limit`. */
  below(limit: number): number;
  pick<Item>(items: readonly Item[]): Item;
  shuffle<Item>(items: readonly Item[]): Item[];
}

/** Each purpose has a stream of its own, so that the timing of one does not change the choices of another. */
export function randomFor(seed: string, purpose: string): Random {
  let draws = 0;
  const below = (limit: number): number =>
    hash('sha256', `${seed} ${purpose} ${draws++}`, 'buffer').readUIntBE(0, 6) % limit;
  return {
    below,
    pick: (items) => items[below(items.length)]!,
    shuffle: (items) =>
      items
        .map((item) => ({ item, place: below(2 ** 48) }))
        .toSorted((one, other) => one.place - other.place)
        .map(({ item }) => item),
  };
}
