import { expect, test } from '@jest/globals';
import { useBlog } from '../support/blog.ts';
import { identity } from '../support/stack.ts';

const blog = useBlog();
const inAWeek = () => new Date(Date.now() + 7 * 86_400_000).toISOString();
const isSuppressed = async (value: string) =>
  (await blog.call('application', '/v1/suppressions/check', { identifier: 'subject', value })).body.suppressed;

test('a retry gets its receipt although the account is gone, and other requests are told apart', async () => {
  const user = await blog.addUser();
  const { id, status, body } = await blog.erase(`00${user.key}`);
  expect([status, body.status]).toEqual([200, 'deleted']);
  expect(await blog.app.query('SELECT FROM sessions WHERE user_id = $1', [user.key])).toEqual([]);
  expect((await blog.reaches(id, 'awaiting_review')).subject).toBe(user.key);

  const scopes = ['account', 'content'].map((name) => ({ name, status: 'completed' }));
  expect((await blog.erase(`00${user.key}`, { id })).body).toEqual({
    status: 'deleted',
    erasure: { request: id, scopes },
  });
  expect((await blog.erase('999999', { id })).body.code).toBe('id_reused');
  expect((await blog.erase(user.key)).body).toMatchObject({ code: 'case_open', caseId: id });
  expect((await blog.call('application', `/v1/erasures/${id}/cancel`, {})).body.code).toBe('already_started');
});

test('the same request, sent several times at once, opens one case', async () => {
  const [{ key }, id] = [await blog.addUser(), crypto.randomUUID()];
  const answers = await Promise.all([1, 2, 3].map(() => blog.erase(key, { id })));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect((await blog.reaches(id, 'awaiting_review')).events.map(({ type }: any) => type)).toEqual([
    'opened',
    'revoked',
    'verified',
  ]);
});

test('a key is suppressed from revocation on, until it passes to someone else', async () => {
  const { key } = await blog.addUser();
  expect(await isSuppressed(key)).toBe(false);
  const { id } = await blog.erase(key);
  expect(await isSuppressed(key)).toBe(true);
  await blog.reaches(id, 'awaiting_review');
  await blog.app.query('INSERT INTO users (id) VALUES ($1)', [key]);
  expect(await isSuppressed(key)).toBe(false);
  expect((await blog.call('application', '/v1/suppressions/check', { identifier: 'email', value: key })).status).toBe(
    400,
  );
});

test('a scheduled case waits for its date', async () => {
  const user = await blog.addUser();
  const notBefore = new Date(Date.now() + 1500).toISOString();
  const { id, status, body } = await blog.erase(user.key, { notBefore });
  expect([status, body]).toEqual([202, { status: 'accepted', erasure: { request: id, scopes: [] } }]);
  expect((await blog.reaches(id, 'awaiting_review')).revokedAt >= notBefore).toBe(true);
  expect(await blog.rowsOf(user)).toBe(0);
});

test('cancelling before the first write shreds what was captured, and ends the workflow', async () => {
  const user = await blog.addUser();
  await blog.app.query('INSERT INTO subscriptions VALUES ($1)', [user.key]);
  const { id } = await blog.erase(user.key);
  await blog.reaches(id, 'precondition');
  const captured = () => blog.control.query('SELECT FROM control.captured_value WHERE case_id = $1', [id]);
  expect(await captured()).toHaveLength(2);

  expect((await blog.call('application', `/v1/erasures/${id}/cancel`, {})).body.status).toBe('cancelled');
  await blog.client.workflow.getHandle(id).result();
  expect([await captured(), (await blog.detail(id)).subject, await blog.rowsOf(user)]).toEqual([[], null, 5]);
  expect((await blog.erase(user.key, { notBefore: inAWeek() })).status).toBe(202);
});

test('resume tries a blocked case again, and changes no other', async () => {
  const user = await blog.addUser();
  await blog.app.query('INSERT INTO subscriptions VALUES ($1)', [user.key]);
  const { id, status } = await blog.erase(user.key);
  expect([status, await isSuppressed(user.key), await blog.rowsOf(user)]).toEqual([202, false, 5]);

  await blog.app.query('DELETE FROM subscriptions WHERE user_id = $1', [user.key]);
  expect((await blog.call('application', `/v1/erasures/${id}/resume`, {})).body.status).toBe('erasing');
  const { revision } = await blog.reaches(id, 'awaiting_review');
  expect((await blog.call('operator', `/v1/erasures/${id}/resume`, {})).body).toMatchObject({
    status: 'awaiting_review',
    revision,
  });
});

test('a case that staff open runs only once a second person approves its exact plan', async () => {
  const user = await blog.addUser();
  const { subjects } = (await blog.call('operator', '/admin/subjects/lookup', { address: user.email.toUpperCase() }))
    .body;
  expect(subjects).toEqual([{ subject: user.key, openCaseId: null }]);
  const id = crypto.randomUUID();
  const opened = (await blog.call('operator', '/admin/cases', { id, subject: user.key })).body;
  expect(opened.plan.scopes[1].rules).toContainEqual(expect.objectContaining({ table: 'posts', rows: 2 }));
  const approve = async ({ planChecksum }: any, as: any = 'reviewer') =>
    (await blog.call(as, `/admin/cases/${id}/approve`, { planChecksum })).body;
  expect((await approve(opened)).code).toBe('identity_unverified');

  const withEvidence = (await blog.call('operator', `/admin/cases/${id}/identity`, identity)).body;
  expect((await approve(opened)).code).toBe('checksum_mismatch');
  await blog.call('administrator', '/admin/staff', {
    oidcSubject: 'operator',
    name: 'Demo operator',
    capabilities: ['operate', 'review', 'hold'],
  });
  expect((await approve(withEvidence, 'operator')).code).toBe('second_person_required');
  expect(await blog.rowsOf(user)).toBe(5);

  expect((await approve(withEvidence)).identity.verifiedBy.name).toBe('Demo reviewer');
  expect((await blog.complete(id)).body.outcome).toBe('accepted');
  expect(await blog.rowsOf(user)).toBe(0);
});

test("text that holds the subject's address is refused wherever it would be kept", async () => {
  const user = await blog.addUser();
  const reason = `Mail from <${user.email.toUpperCase()}>`;
  expect((await blog.erase(user.key, { identity: { method: 'mail', reference: reason } })).body.code).toBe(
    'address_in_text',
  );
  const { id } = await blog.erase(user.key, {
    identity: { method: 'mail', reference: 'support@blog.example, ticket 7' },
  });
  const { tasks } = await blog.draft(id);
  const answers = [
    await blog.propose(id, { reason }),
    await blog.propose(id, { tasks: tasks.map((task) => ({ ...task, evidenceRef: reason })) }),
    await blog.review((await blog.propose(id)).body, { reason }),
    await blog.call('operator', `/admin/cases/${id}/extend`, { reason }),
    await blog.call('operator', `/admin/cases/${id}/identity`, { method: 'mail', reference: reason }),
    await blog.call('operator', '/admin/holds', { id: crypto.randomUUID(), caseId: id, kind: 'legal', reason }),
  ];
  expect(answers.map(({ body }) => body.code)).toEqual(Array(6).fill('address_in_text'));
});

test('deadlines follow the regulation, and extend once, within the first period', async () => {
  const open = async (more: object) =>
    blog.detail((await blog.erase((await blog.addUser()).key, { notBefore: inAWeek(), ...more })).id);
  const extend = async ({ id }: any) =>
    (await blog.call('operator', `/admin/cases/${id}/extend`, { reason: 'Many systems' })).body;
  const late = await open({ receivedAt: '2024-01-31T10:00:00Z' });
  expect([late.deadline, (await extend(late)).code]).toEqual(['2024-02-29T10:00:00.000Z', 'not_extendable']);

  const fresh = await open({ regulation: 'ccpa' });
  const days = ({ deadline, receivedAt }: any) => (Date.parse(deadline) - Date.parse(receivedAt)) / 86_400_000;
  const extended = await extend(fresh);
  expect([days(fresh), days(extended), extended.revision]).toEqual([45, 90, fresh.revision]);
  expect((await extend(fresh)).code).toBe('not_extendable');
});

test('the queue pages by deadline, and finds a case by its ID, key or address', async () => {
  const list = async (query: Record<string, string>) =>
    (await blog.call('operator', `/admin/cases?${new URLSearchParams(query)}`)).body;
  const user = await blog.addUser();
  const receivedAt = '2020-05-01T00:00:00Z';
  const { id } = await blog.erase(user.key, { receivedAt });
  for (const { key } of [await blog.addUser(), await blog.addUser()])
    await blog.erase(key, { receivedAt, notBefore: inAWeek() });
  await blog.propose(id);

  const paged = [];
  for (let page = await list({ limit: '2' }); ; page = await list({ limit: '2', cursor: page.nextCursor })) {
    paged.push(...page.cases);
    if (!page.nextCursor) break;
  }
  const open = await blog.control.query(
    'SELECT id FROM control.erasure_case WHERE closed_at IS NULL ORDER BY deadline, id',
  );
  expect(paged.map((row) => row.id)).toEqual(open.map((row) => row.id));
  for (const search of [id, user.key, user.email.toUpperCase()])
    expect((await list({ search })).cases).toMatchObject([{ id }]);
  expect((await list({ search: 'nobody@blog.example' })).cases).toEqual([]);
  const { views } = (await blog.call('operator', '/admin/cases/counts')).body;
  for (const [view, count] of Object.entries(views))
    expect([view, (await list({ view })).cases.length]).toEqual([view, count]);
  expect(views.overdue).toBeGreaterThanOrEqual(3);
});
