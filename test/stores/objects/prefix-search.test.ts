import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { withoutOverlap } from '../../../src/stores/objects/places.ts';
import { searchByPrefix } from '../../../src/stores/objects/prefix-search.ts';
import { places } from '../../support/objects.ts';

/** Searches a sorted list, in which a repeated key stands for several versions. */
async function search(keys: string[], names: string[], pageSize = 1000) {
  const all = keys.toSorted().map((key, id) => ({ key, id }));
  const cost = { calls: 0, listed: 0 };
  const list = async ({ prefix, after }) => {
    const rest = all.filter(({ key, id }) => id > Number(after?.id ?? -1) && key.startsWith(prefix));
    const items = rest.slice(0, pageSize);
    cost.calls++;
    cost.listed += items.length;
    return { items, next: rest.length > pageSize ? { key: items.at(-1).key, id: String(items.at(-1).id) } : undefined };
  };
  const found = (await Array.fromAsync(searchByPrefix(withoutOverlap(places(...names)), list))).flat();
  return { ...cost, keys: found.map(({ key }) => key).toSorted(), distinct: new Set(found).size };
}

test('every version at the places is found once, and nothing else', async () => {
  const name = fc
    .array(fc.constantFrom('a', 'b', '-', '/', '😀', '😁'), { minLength: 1, maxLength: 4 })
    .map((parts) => parts.join(''));
  const many = fc.array(name, { maxLength: 300, size: 'max' });
  await fc.assert(
    fc.asyncProperty(many, many, fc.integer({ min: 1, max: 60 }), async (keys, names, pageSize) => {
      const wanted = keys.filter((key) => names.some((at) => (at.endsWith('/') ? key.startsWith(at) : key === at)));
      expect(await search(keys, names, pageSize)).toMatchObject({ keys: wanted.toSorted(), distinct: wanted.length });
    }),
    { seed: 1, numRuns: 150 },
  );
});

const bucket = Array.from({ length: 20_000 }, (_, n) => `final/${createHash('sha256').update(`${n}`).digest('hex')}`);

test('keys that lie close together share pages', async () => {
  const { keys, calls } = await search(bucket, bucket.slice(0, 5000));
  expect(keys).toHaveLength(5000);
  expect(calls).toBeLessThan(40);
});

test('scattered keys are found without walking the bucket', async () => {
  const { keys, listed } = await search(bucket, bucket.slice(0, 30));
  expect(keys).toHaveLength(30);
  expect(listed).toBeLessThan(1100);
});
