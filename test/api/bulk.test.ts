import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { useBlog } from '../support/blog.ts';
import { identity, until } from '../support/stack.ts';
import { sevenTasks } from '../support/tasks.ts';

const blog = useBlog();

const bulk = async (as: any, action: string, body: object) => (await blog.call(as, `/admin/bulk/${action}`, body)).body;
const codesOf = ({ results }: any) => results.map(({ problem }: any) => problem?.code ?? 'ok');
const listed = async (query: string) => (await blog.call('operator', `/admin/cases?${query}`)).body;
const idsIn = async (query: string) => (await listed(query)).cases.map(({ id }: any) => id);

test('each case of a list has its own proposal, checksum and outcome, and a retry gets the same', async () => {
  const users = [await blog.addUser(), await blog.addUser(), await blog.addUser()];
  const caseIds = await Promise.all(users.map(async ({ key }) => (await blog.erase(key)).id));
  for (const id of caseIds) await blog.reaches(id, 'awaiting_review');
  expect(codesOf(await bulk('operator', 'claim', { caseIds: [...caseIds, randomUUID()] }))).toEqual([
    'ok',
    'ok',
    'ok',
    'case_not_found',
  ]);

  const proposals = (await bulk('operator', 'inspect', { caseIds })).results.map(({ value: { case: of } }: any) => ({
    id: randomUUID(),
    caseId: of.id,
    executionId: of.executionId,
    caseRevision: of.revision,
  }));
  const stated = { reason: 'Each system was handled', tasks: sevenTasks() };
  const stale = proposals.with(1, { ...proposals[1], caseRevision: 1 });
  expect(codesOf(await bulk('operator', 'propose', { ...stated, proposals: stale }))).toEqual([
    'ok',
    'stale_revision',
    'ok',
  ]);
  expect([await idsIn('view=to_propose'), (await idsIn('view=to_review')).length]).toEqual([[caseIds[1]], 2]);
  expect((await listed('')).cases).toHaveLength(3);
  expect((await blog.call('operator', '/admin/cases/counts')).body.views).toMatchObject({
    to_propose: 1,
    to_review: 2,
    mine: 3,
  });

  const made = (await bulk('operator', 'propose', { ...stated, proposals })).results;
  const signed = made.map(({ id, value }: any) => ({ id, manifestChecksum: value.manifestChecksum }));
  await blog.app.query('INSERT INTO posts (author_id) VALUES ($1)', [users[1].key]);
  const review = (list: object[]) =>
    until('the reviews', async () => {
      const answer = await bulk('reviewer', 'review', {
        decision: 'complete_handling',
        reason: 'Read',
        proposals: list,
      });
      return answer.results.some(({ value }: any) => value === 'pending') ? undefined : answer;
    });
  const swapped = [{ ...signed[0], manifestChecksum: signed[2].manifestChecksum }];
  expect(codesOf(await review(swapped))).toEqual(['checksum_mismatch']);
  expect(codesOf(await review([signed[1]]))).toEqual(['records_recreated']);
  const first = await review(signed);
  expect(codesOf(first)).toEqual(['ok', 'stale_revision', 'ok']);
  expect(first.results[2].value).toMatchObject({ caseId: caseIds[2], outcome: 'accepted' });
  expect(await review(signed)).toEqual(first);
});

test('a list is refused whole when it is too long, names an actor, or comes from someone without the capability', async () => {
  const caseIds = [randomUUID()];
  for (const body of [
    { caseIds: [] },
    { caseIds: Array.from({ length: 101 }, () => randomUUID()) },
    { caseIds, actor: caseIds[0] },
  ]) {
    expect((await bulk('operator', 'claim', body)).code).toBe('invalid_request');
  }
  expect((await bulk('reviewer', 'claim', { caseIds })).code).toBe('not_permitted');
  expect((await bulk('application', 'inspect', { caseIds })).code).toBe('not_permitted');
});

test("the queue pages through equal deadlines, finds a case by ID, key or address, and leaves other operators' cases to them", async () => {
  const users = [await blog.addUser(), await blog.addUser(), await blog.addUser()];
  const ids = users.map(() => randomUUID());
  for (const [index, { key }] of users.entries()) {
    await blog.call('operator', '/admin/cases', {
      id: ids[index],
      subject: key,
      identity,
      receivedAt: '2024-01-31T12:00:00Z',
    });
  }
  const page = await listed('view=overdue&limit=2');
  const rest = await listed(`view=overdue&limit=2&cursor=${page.nextCursor}`);
  expect([...page.cases, ...rest.cases]).toMatchObject(
    ids.toSorted().map((id) => ({ id, deadline: '2024-02-29T12:00:00.000Z' })),
  );
  expect(rest.nextCursor).toBeNull();
  for (const search of [
    ids[0].toUpperCase(),
    ids[0].slice(0, 8),
    ids[0].slice(0, 13),
    users[0].key,
    users[0].email.toUpperCase(),
  ]) {
    expect(await idsIn(`search=${encodeURIComponent(search)}`)).toEqual([ids[0]]);
  }

  await blog.call('administrator', '/admin/staff', {
    oidcSubject: 'second-reviewer',
    name: 'Other',
    capabilities: ['operate'],
  });
  expect(codesOf(await bulk('second-reviewer', 'claim', { caseIds: [ids[0]] }))).toEqual(['not_assigned']);
});
