import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import pMap from 'p-map';
import { Pool } from 'pg';
import { openTransaction, useBlog } from '../support/blog.ts';
import { until } from '../support/stack.ts';

const blog = useBlog();

async function proposed() {
  const user = await blog.addUser();
  const { id } = await blog.erase(user.key);
  return {
    id,
    user,
    proposal: (await blog.propose(id)).body,
    insert: `INSERT INTO posts (author_id) VALUES (${user.key})`,
  };
}

const fenceIsWaiting = () =>
  until('the fence', async () => {
    const looking =
      "datname = current_database() AND query LIKE '%virtualtransaction = any%' AND pid <> pg_backend_pid()";
    return (await blog.app.query(`SELECT FROM pg_stat_activity WHERE ${looking}`)).length;
  });

test('an insert that is uncommitted when the review begins refuses the completion', async () => {
  const { id, proposal, insert } = await proposed();
  await using writer = await openTransaction(blog.app.url, insert);
  const reviewing = blog.review(proposal);
  await fenceIsWaiting();
  await writer.commit();
  expect((await reviewing).body.code).toBe('records_recreated');
  expect((await blog.detail(id)).status).toBe('awaiting_approval');
});

test('a writer that outlasts the fence refuses the attempt for good, and a new attempt can succeed', async () => {
  const { id, proposal } = await proposed();
  await using writer = await openTransaction(blog.app.url, 'INSERT INTO posts (author_id) VALUES (0)');
  expect(await blog.review(proposal)).toMatchObject({ status: 503, body: { code: 'fence_busy' } });
  await writer.commit();
  expect((await blog.detail(id)).status).toBe('awaiting_review');
  expect((await blog.review(proposal)).body.outcome).toBe('accepted');
});

test('a write that slips in behind the fence opens a follow-up case, and the completed one stays as it is', async () => {
  const { id, user, proposal, insert } = await proposed();
  await using slowCompletion = await openTransaction(blog.control.ownerUrl, 'LOCK control.review IN SHARE MODE');
  const reviewing = blog.review(proposal);
  await slowCompletion.untilWaitedFor();
  await blog.app.query(insert);
  await slowCompletion.commit();
  expect((await reviewing).body.outcome).toBe('accepted');

  await blog.client.workflow.getHandle(id).result();
  const [next] = (await blog.call('operator', `/admin/cases?view=open&search=${user.key}`)).body.cases;
  const { planChecksum, followsId, plan } = (await blog.call('operator', `/admin/cases/${next.id}/claim`, {})).body;
  expect([followsId, plan.cause]).toEqual([id, 'late_writes']);
  await blog.call('reviewer', `/admin/cases/${next.id}/approve`, { planChecksum });
  await blog.reaches(next.id, 'awaiting_review');
  expect([await blog.rowsOf(user), (await blog.detail(id)).status]).toEqual([0, 'completed']);
});

/** Other people's transactions on the owned tables, 500 a second, and any wait of theirs on someone else's lock. */
async function startTraffic() {
  const writers = 4;
  const intervalMs = (1000 * writers) / 500;
  const users = await Promise.all(Array.from({ length: writers }, () => blog.addUser()));
  const pool = new Pool({ connectionString: blog.app.url, application_name: 'traffic' });
  const seen = { transactions: 0, waits: 0, isRunning: true };
  const write = async ({ key }: { key: string }) => {
    for (let due = performance.now(); seen.isRunning; due += intervalMs, seen.transactions++) {
      await pool.query(`UPDATE users SET email = email WHERE id = ${key}; INSERT INTO sessions (user_id) VALUES (${key});
        INSERT INTO posts (author_id) VALUES (${key}); SELECT pg_sleep(0.002)`);
      const aheadMs = due - performance.now();
      if (aheadMs > 0) await sleep(aheadMs);
    }
  };
  const watch = async () => {
    for (; seen.isRunning; await sleep(5)) {
      const { rows } =
        await pool.query(`SELECT FROM pg_stat_activity waiter JOIN pg_stat_activity holder USING (datname)
        WHERE datname = current_database() AND waiter.application_name = 'traffic' AND waiter.wait_event_type = 'Lock'
          AND holder.application_name <> 'traffic' AND holder.backend_type = 'client backend'
          AND holder.pid = ANY (pg_blocking_pids(waiter.pid))`);
      seen.waits += rows.length;
    }
  };
  const running = Promise.all([watch(), ...users.map(write)]);
  return {
    seen,
    async [Symbol.asyncDispose]() {
      seen.isRunning = false;
      await running.finally(() => pool.end());
    },
  };
}

test('100 completions in a row get through the fence of a busy application, and none of its writes waits', async () => {
  const cases = await pMap(Array.from({ length: 100 }), proposed, { concurrency: 4 });
  await using traffic = await startTraffic();
  const outcomes = [];
  for (const { proposal } of cases) outcomes.push((await blog.review(proposal)).body.outcome);
  expect(outcomes).toEqual(Array(100).fill('accepted'));
  expect(traffic.seen.transactions).toBeGreaterThan(100);
  expect(traffic.seen.waits).toBe(0);
}, 300_000);
