import { expect, test } from '@jest/globals';
import { blogInventory, openTransaction, useBlog } from '../support/blog.ts';
import { handlingPath, until } from '../support/stack.ts';

const blog = useBlog();

async function hold(target: object) {
  const request = { id: crypto.randomUUID(), kind: 'legal', reason: 'Court order 12', ...target };
  const { status, body } = await blog.call('operator', '/admin/holds', request);
  expect([status, typeof body.acknowledgedAt]).toEqual([200, 'string']);
  return { lift: () => blog.call('operator', `/admin/holds/${request.id}/lift`, {}) };
}

async function approvePlan(id: string) {
  const { planChecksum } = await blog.reaches(id, 'awaiting_approval');
  expect((await blog.call('reviewer', `/admin/cases/${id}/approve`, { planChecksum })).status).toBe(200);
}

async function freeze(source: string) {
  const { id, checksum, diff } = (await blog.call('operator', '/admin/inventories', { source })).body;
  expect((await blog.call('reviewer', `/admin/inventories/${id}/approve`, { checksum })).body.status).toBe('current');
  return { checksum, diff };
}

test('a hold stops a request before any write, and an API key sees only its code', async () => {
  const user = await blog.addUser();
  const { lift } = await hold({ subject: user.key });
  const { id, status } = await blog.erase(user.key);
  const seen = (await blog.call('application', `/v1/erasures/${id}`)).body;
  expect([status, seen.status, seen.blockers[0].code, await blog.rowsOf(user)]).toEqual([202, 'blocked', 'on_hold', 5]);
  expect(JSON.stringify(seen)).not.toContain('Court');
  expect((await blog.detail(id)).holds).toMatchObject([{ reason: 'Court order 12' }]);
  expect((await blog.call('application', `/v1/erasures/${id}/resume`, {})).body.code).toBe('on_hold');

  await lift();
  await blog.reaches(id, 'awaiting_review');
  expect(await blog.rowsOf(user)).toBe(0);
});

test("a held subject's rows are safe from someone else's case, which goes on when the hold is lifted", async () => {
  const [leaver, held] = [await blog.addUser(), await blog.addUser()];
  await blog.app.query('INSERT INTO letters (sender_id, recipient_id) VALUES ($1, $2)', [leaver.key, held.key]);
  const { lift } = await hold({ subject: held.key });
  const { id } = await blog.erase(leaver.key);
  await blog.reaches(id, 'on_hold');
  expect(await blog.app.query('TABLE letters')).toHaveLength(1);
  await lift();
  await blog.reaches(id, 'awaiting_review');
  expect([await blog.app.query('TABLE letters'), await blog.rowsOf(held)]).toEqual([[], 5]);
});

test('a hold in the middle of a large erasure waits for the running batch, and then no row changes', async () => {
  const user = await blog.addUser();
  const left = async () =>
    (await blog.app.query('SELECT count(*)::int FROM posts WHERE author_id = $1', [user.key]))[0].count;
  await blog.app.query('INSERT INTO posts (author_id) SELECT $1 FROM generate_series(1, 150000)', [user.key]);
  const middle = `(SELECT id FROM posts WHERE author_id = ${user.key} ORDER BY id OFFSET 20000 LIMIT 1)`;
  await using gate = await openTransaction(blog.app.url, `SELECT FROM posts WHERE id = ${middle} FOR UPDATE`);
  const { id } = await blog.erase(user.key);
  await gate.untilWaitedFor();

  const placing = hold({ caseId: id });
  await blog.reaches(id, 'on_hold');
  await gate.commit();
  const { lift } = await placing;
  const atAcknowledgement = await left();
  const handle = blog.client.workflow.getHandle(id);
  await until('the step to end', async () => (await handle.describe()).raw.pendingActivities?.length === 0);
  await until(
    'the store to be idle',
    async () => (await blog.app.query("SELECT FROM pg_locks WHERE relation = 'posts'::regclass")).length === 0,
  );
  expect(await left()).toBe(atAcknowledgement);
  expect(atAcknowledgement).toBeGreaterThan(0);
  expect(atAcknowledgement).toBeLessThan(150_002);

  await lift();
  const { execution } = await blog.reaches(id, 'awaiting_review');
  expect(execution.scopes[1].rules).toContainEqual(expect.objectContaining({ table: 'posts', rows: 150_002 }));
});

test('a held proposal cannot complete but can be rejected, and lifting restores the status', async () => {
  const { id } = await blog.erase((await blog.addUser()).key);
  const proposal = (await blog.propose(id)).body;
  const { lift } = await hold({ caseId: id });
  expect((await blog.review(proposal)).body.code).toBe('on_hold');
  expect((await blog.review(proposal, { decision: 'reject' })).body.outcome).toBe('rejected');
  expect((await blog.detail(id)).status).toBe('blocked');
  await lift();
  expect((await blog.detail(id)).status).toBe('awaiting_review');
  expect((await blog.complete(id)).body.outcome).toBe('accepted');
});

test('another operator takes a case over, and their proposal supersedes the pending one', async () => {
  const { id } = await blog.erase((await blog.addUser()).key);
  const draft = await blog.draft(id);
  const first = (await blog.call('operator', `${handlingPath}/cases/${id}`, draft)).body;
  await blog.call('administrator', '/admin/staff', {
    oidcSubject: 'second-reviewer',
    name: 'Stand-in',
    capabilities: ['operate'],
  });
  const { revision } = (await blog.call('second-reviewer', `/admin/cases/${id}/claim`, {})).body;
  expect((await blog.review(first)).body.code).toBe('stale_revision');

  const second = await blog.call('second-reviewer', `${handlingPath}/cases/${id}`, {
    ...draft,
    id: crypto.randomUUID(),
    caseRevision: revision,
  });
  expect(await blog.call('operator', `${handlingPath}/cases/${id}`, draft)).toMatchObject({
    status: 200,
    body: { status: 'superseded' },
  });
  expect((await blog.review(second.body)).body.outcome).toBe('accepted');
});

test('two people exclude a shared address, and the manifest and the report show it', async () => {
  const stayer = await blog.addUser();
  const leaver = await blog.addUser(stayer.email);
  const { id } = await blog.erase(leaver.key);
  const [concern] = (await blog.reaches(id, 'shared_identifier')).blockers[0].concerns;
  expect(concern).toMatchObject({ kind: 'value', value: stayer.email });
  expect(JSON.stringify(await blog.call('application', `/v1/erasures/${id}`))).not.toContain(stayer.email);
  expect(await blog.app.query('SELECT FROM sessions WHERE user_id = $1', [leaver.key])).toEqual([]);

  const ruling = { id: crypto.randomUUID(), decision: 'exclude', concernIds: [concern.id], reason: 'A family mailbox' };
  expect((await blog.call('operator', `/admin/cases/${id}/rulings`, ruling)).body.status).toBe('blocked');
  await blog.call('reviewer', `/admin/cases/${id}/rulings/${ruling.id}/approve`, {});
  const { manifest } = (await blog.propose(id)).body;
  const shown = [{ kind: 'value', decision: 'exclude', concerns: 1, reason: 'A family mailbox' }];
  expect(JSON.parse(manifest).ownedExecution.rulings).toMatchObject(shown);
  expect((await blog.call('application', `/v1/erasures/${id}/report`)).body.rulings).toEqual(shown);
  expect(await blog.rowsOf(stayer)).toBe(6);
});

test('records that come back refuse the proposal, and need a fresh, approved execution', async () => {
  const user = await blog.addUser();
  const { id } = await blog.erase(user.key);
  const before = await blog.reaches(id, 'awaiting_review');
  await blog.app.query('INSERT INTO posts (author_id) VALUES ($1)', [user.key]);
  expect((await blog.propose(id)).body.code).toBe('records_recreated');
  expect((await blog.detail(id)).plan).toMatchObject({
    cause: 'records_recreated',
    residue: [{ scope: 'content', place: 'posts' }],
  });
  expect(await blog.rowsOf(user)).toBe(1);

  await approvePlan(id);
  expect((await blog.complete(id)).body.executionId).not.toBe(before.executionId);
  const { scopes, handling } = (await blog.call('application', `/v1/erasures/${id}/report`)).body;
  expect(scopes[1].rules).toContainEqual(expect.objectContaining({ table: 'posts', rows: 3 }));
  expect([handling.reviewer.name, await blog.rowsOf(user)]).toEqual(['Demo reviewer', 0]);
});

test('a retention whose review date passes enters the queue, and the receipt stays as it was', async () => {
  const { id } = await blog.erase((await blog.addUser()).key);
  const { tasks } = await blog.draft(id);
  Object.assign(tasks[0], { outcome: 'documented_retention', reviewBy: '2099-01-01T00:00:00Z' });
  const proposal = (await blog.propose(id, { tasks })).body;
  const receipt = await blog.review(proposal);
  const overdue = async () => (await blog.call('operator', '/admin/retention-reviews')).body.reviews;
  expect(await overdue()).toEqual([]);

  await blog.control.query("UPDATE control.retention_review SET due_at = now() - interval '1 day'");
  const [review] = await overdue();
  expect(review).toMatchObject({ caseId: id, domain: 'financial_history' });
  await blog.call('operator', `/admin/retention-reviews/${review.id}/close`, {
    reason: 'Still needed',
    reviewBy: '2100-01-01T00:00:00Z',
  });
  expect([await overdue(), await blog.review(proposal)]).toEqual([[], receipt]);
});

test('cases that drift blocks, before or after their execution, move to a newer inventory by themselves', async () => {
  const [early, late] = [await blog.addUser(), await blog.addUser()];
  const waiting = await blog.erase(early.key);
  const proposal = (await blog.propose(waiting.id)).body;
  await blog.app.query(
    `CREATE TABLE likes (user_id bigint); INSERT INTO likes VALUES (${early.key}), (${late.key}), (0)`,
  );
  expect((await blog.review(proposal)).body.code).toBe('inventory_drift');
  const running = await blog.erase(late.key);
  await blog.reaches(running.id, 'inventory_drift');
  expect((await blog.call('operator', '/admin/inventories', { source: blogInventory })).body.code).toBe(
    'invalid_inventory',
  );

  const { checksum, diff } = await freeze(
    `${blogInventory}      - { table: likes, match: { user_id: subject }, action: delete }\n`,
  );
  expect(diff).toMatch(/^\+ +- table: likes$/m);
  for (const { id } of [waiting, running])
    expect((await blog.reaches(id, 'awaiting_review')).inventory.checksum).toBe(checksum);
  expect(await blog.app.query('TABLE likes')).toEqual([{ user_id: '0' }]);
  expect((await blog.review(proposal)).body.code).toBe('stale_revision');
});

test('a case that its own inventory blocks is replanned under a newer one, with approval', async () => {
  const user = await blog.addUser();
  await blog.app.query('INSERT INTO subscriptions VALUES ($1)', [user.key]);
  const { id } = await blog.erase(user.key);
  await blog.call('operator', `/admin/cases/${id}/claim`, {});
  expect((await blog.call('operator', `/admin/cases/${id}/replan`, {})).body.code).toBe('no_newer_inventory');

  const { source } = (await blog.call('operator', '/admin/inventories/current')).body;
  await freeze(source.replace(/action: block.*/, 'action: delete }'));
  expect((await blog.detail(id)).status).toBe('blocked');
  await blog.call('operator', `/admin/cases/${id}/replan`, {});
  await approvePlan(id);
  await blog.reaches(id, 'awaiting_review');
  expect(await blog.rowsOf(user)).toBe(0);
});
