import { beforeAll, expect, test } from '@jest/globals';
import { wrongContents } from '../../scripts/soak/checks.ts';
import { soak, type Outcome } from '../../scripts/soak/soak.ts';
import { temporaryFolder } from '../support/run.ts';

const limitMs = 240_000;
let outcome: Outcome;

beforeAll(async () => {
  const size = { cases: 8, faults: 8, paceMs: 1500 };
  outcome = await soak({ ...size, seed: '1', media: 'folder', dir: temporaryFolder(), limitMs, say: () => {} });
}, limitMs + 60_000);

test('through one fault of each kind, every case completes once, with exact counts, and nobody else is touched', () => {
  expect(outcome).toMatchObject({ problems: [], completed: 8 });
  expect(new Set(outcome.faults).size).toBe(8);
  expect(Math.min(outcome.traffic.votes, outcome.traffic.uploads)).toBeGreaterThan(0);
});

test("the soak's comparison notices a lost row, a changed row and a changed object", () => {
  const { tables, objects } = structuredClone(outcome.found);
  tables['sessions'].pop();
  Object.assign(tables['stations'][0], { name: 'Another' });
  objects.set(objects.keys().next().value, 'another digest');
  const places = wrongContents(outcome.expected, { tables, objects }).map((problem) => problem.split(' ')[2]);
  expect(places.toSorted()).toEqual(['sessions', 'stations', 'store']);
});
