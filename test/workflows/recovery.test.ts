import { expect, test } from '@jest/globals';
import { useBlog } from '../support/blog.ts';
import { startRelay } from '../support/relay.ts';
import { handlingPath, until } from '../support/stack.ts';

const blog = useBlog();

const isRunning = async (id: string) => (await blog.client.workflow.getHandle(id).describe()).status.name === 'RUNNING';

test('with Temporal down a request is recorded, and the Schedule runs it once Temporal is back', async () => {
  await using relay = await startRelay(Number(blog.env['TEMPORAL_ADDRESS'].split(':')[1]));
  relay.down();
  await blog.api.start({ TEMPORAL_ADDRESS: `127.0.0.1:${relay.port}` });
  const user = await blog.addUser();
  const { id, status, body } = await blog.erase(user.key);
  expect([status, body.status, await blog.rowsOf(user)]).toEqual([202, 'accepted', 5]);

  relay.up();
  await blog.control.query(
    "UPDATE control.erasure_case SET wake_requested_at = now() - interval '1 minute' WHERE id = $1",
    [id],
  );
  await blog.client.schedule.getHandle('quietus-reconcile').trigger();
  await blog.reaches(id, 'awaiting_review');
  expect((await blog.complete(id)).body.outcome).toBe('accepted');
  await blog.api.start();
});

test('with the store down a request is recorded and shown as blocked, and goes on by itself', async () => {
  const url = new URL(blog.app.url);
  await using relay = await startRelay(Number(url.port));
  const relayed = { APP_DATABASE_URL: Object.assign(url, { port: relay.port }).href };
  relay.down();
  await blog.api.start(relayed);
  await blog.worker.start(relayed);
  const user = await blog.addUser();
  const [known, unknown] = [await blog.erase(`0${user.key}`), await blog.erase('999999')];
  expect([known.status, unknown.status]).toEqual([202, 202]);
  await blog.reaches(known.id, 'store_unavailable');

  relay.up();
  expect((await blog.reaches(known.id, 'awaiting_review')).subject).toBe(user.key);
  expect(await blog.rowsOf(user)).toBe(0);
  await blog.reaches(unknown.id, 'subject_not_found');
  expect((await blog.call('application', `/v1/erasures/${unknown.id}/cancel`, {})).body.status).toBe('cancelled');
  await blog.api.start();
  await blog.worker.start();
});

test('a workflow that was terminated by hand is started again', async () => {
  const { id } = await blog.erase((await blog.addUser()).key);
  await blog.reaches(id, 'awaiting_review');
  await blog.client.workflow.getHandle(id).terminate();
  await until('the restart', async () => {
    await blog.reconcile();
    return isRunning(id);
  });
  expect((await blog.complete(id)).body.outcome).toBe('accepted');
});

test('a signal sent by hand completes nothing, and neither does an attempt that is five minutes old', async () => {
  const [one, other] = [await blog.erase((await blog.addUser()).key), await blog.erase((await blog.addUser()).key)];
  const [ones, others] = [(await blog.propose(one.id)).body, (await blog.propose(other.id)).body];
  const reviewer = (await blog.call('reviewer', '/admin/me')).body.staff.id;
  const [old] = await blog.control.query(
    `INSERT INTO control.review_attempt (proposal_id, case_id, reviewer_id, assurance, manifest_checksum, decision, reason, created_at)
     VALUES ($1, $2, $3, 'aal2', $4, 'complete_handling', 'Read', now() - interval '6 minutes') RETURNING id`,
    [others.id, other.id, reviewer, others.manifestChecksum],
  );

  const handle = blog.client.workflow.getHandle(one.id);
  const payloads = [
    ones.id,
    old.id,
    'approve',
    { decision: 'complete_handling', manifestChecksum: ones.manifestChecksum },
    null,
  ];
  for (const payload of payloads) await handle.signal('review', payload);
  await handle.signal('wake');
  await blog.reconcile();
  const refused = await until('the old attempt', async () =>
    (await blog.detail(other.id)).events.find(({ type }: any) => type === 'review_refused'),
  );
  expect(refused.detail.code).toBe('attempt_expired');

  // Signals are handled in order, so this rejection comes after all of those.
  expect((await blog.review(ones, { decision: 'reject' })).body.outcome).toBe('rejected');
  for (const { id } of [one, other]) {
    expect((await blog.call('reviewer', `${handlingPath}/cases/${id}`)).body.case.status).toBe('awaiting_review');
  }
});

test('a workflow whose history grows long continues as new, and the case is none the worse', async () => {
  const { id } = await blog.erase((await blog.addUser()).key);
  const proposal = (await blog.propose(id)).body;
  const handle = blog.client.workflow.getHandle(id);
  const { runId } = await handle.describe();
  await until('a new run', async () => {
    await Promise.all(Array.from({ length: 25 }, () => handle.signal('wake')));
    return (await handle.describe()).runId !== runId;
  });
  expect((await blog.review(proposal)).body.outcome).toBe('accepted');
});

test('addresses are shredded once they expire, but not while the case is open or held', async () => {
  const { id } = await blog.erase((await blog.addUser()).key);
  await blog.reaches(id, 'awaiting_review');
  await blog.control.query(
    "UPDATE control.captured_value SET expires_at = expires_at - interval '35 days' WHERE case_id = $1",
    [id],
  );
  const keptAfterReconciling = async () => {
    await blog.reconcile();
    return (
      await blog.control.query('SELECT kind FROM control.captured_value WHERE case_id = $1 ORDER BY 1', [id])
    ).map(({ kind }) => kind);
  };
  expect(await keptAfterReconciling()).toEqual(['email', 'id']);
  const hold = { id: crypto.randomUUID(), caseId: id, kind: 'legal', reason: 'A claim' };
  await blog.client.schedule.getHandle('quietus-reconcile').pause();
  await blog.complete(id);
  await blog.call('operator', '/admin/holds', hold);
  expect(await keptAfterReconciling()).toEqual(['email', 'id']);
  await blog.call('operator', `/admin/holds/${hold.id}/lift`, {});
  expect(await keptAfterReconciling()).toEqual(['id']);
});
