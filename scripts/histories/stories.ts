import { randomUUID } from 'node:crypto';
import type { Client, WorkflowHandle } from '@temporalio/client';
import type { History } from '@temporalio/common/proto-utils';
import { addBulkRows } from '../../examples/community/seed.ts';
import type { CaseDetail } from '../../src/api/schemas/cases.ts';
import { asOwner } from '../../src/control/owner.ts';
import { claim, complete, propose, type Callers } from '../../src/dev/demo-handling.ts';
import { persist } from '../harness/persist.ts';

/** A running deployment of the community example, and an account that no other story uses. */
export interface Stage {
  readonly as: Callers;
  readonly client: Client;
  readonly appUrl: string;
  readonly account: string;
}

type Story = (stage: Stage) => Promise<History>;

const patienceMs = 120_000;
const scheduled = { notBefore: '2099-01-01T00:00:00Z' };

async function until(what: string, look: () => Promise<unknown>): Promise<void> {
  const insist = async (): Promise<unknown> =>
    (await look()) || Promise.reject(new Error(`Gave up waiting for ${what}.`));
  await persist(insist, AbortSignal.timeout(patienceMs));
}

async function open({ as, account }: Stage, more: object = {}, by: keyof Callers = 'application'): Promise<string> {
  const request = { id: randomUUID(), subject: account, identity: { method: 'session', reference: 'sign-in' } };
  await as[by](by === 'application' ? '/v1/erasures' : '/admin/cases', { ...request, ...more });
  return request.id;
}

/** Once the case has this status, and its workflow rests with so many activities under way. */
async function historyAt({ as, client }: Stage, id: string, status: string, activities = 0): Promise<History> {
  const handle = client.workflow.getHandle(id);
  await until(status, async () => {
    if ((await as.operator<CaseDetail>(`/admin/cases/${id}`)).status !== status) return false;
    const { pendingWorkflowTask, pendingActivities } = (await handle.describe()).raw;
    return !pendingWorkflowTask && pendingActivities?.length === activities;
  });
  return handle.fetchHistory();
}

async function wholeRun(handle: WorkflowHandle): Promise<History> {
  await handle.result();
  return handle.fetchHistory();
}

/** Tells the story while the application has the account's nonces locked. */
function behindLock(stage: Stage, story: () => Promise<History>): Promise<History> {
  return asOwner(stage.appUrl, async (client) => {
    await client.query('BEGIN');
    await client.query(
      `SELECT FROM contributor_nonces n JOIN account_contributor_bindings USING (contributor_id)
       WHERE account_id = $1 FOR UPDATE OF n`,
      [stage.account],
    );
    return story();
  });
}

async function inLongStep(stage: Stage, go: (id: string, soFar: History) => Promise<History>): Promise<History> {
  await addBulkRows({ databaseUrl: stage.appUrl, account: stage.account, nonces: 2000 });
  return behindLock(stage, async () => {
    const id = await open(stage);
    return go(id, await historyAt(stage, id, 'erasing', 1));
  });
}

const run =
  (workflowType: string): Story =>
  async ({ client }) =>
    wholeRun(await client.workflow.start(workflowType, { workflowId: randomUUID(), taskQueue: 'quietus' }));

const request =
  (path: string): Story =>
  async ({ as, client }) =>
    wholeRun(client.workflow.getHandle((await as.operator<{ id: string }>(path, {})).id));

/** Each history by the name of its file. */
export const stories: Record<string, Story> = {
  'case-scheduled': async (stage) => historyAt(stage, await open(stage, scheduled), 'scheduled'),
  'case-awaiting-approval': async (stage) => historyAt(stage, await open(stage, {}, 'operator'), 'awaiting_approval'),
  'case-erasing': (stage) => inLongStep(stage, async (_, soFar) => soFar),
  'case-held': (stage) =>
    inLongStep(stage, async (caseId) => {
      await stage.as.operator('/admin/holds', { id: randomUUID(), caseId, kind: 'legal', reason: 'A claim' });
      return historyAt(stage, caseId, 'blocked');
    }),
  'case-retrying': (stage) => behindLock(stage, async () => historyAt(stage, await open(stage), 'blocked', 1)),
  async 'case-blocked'(stage) {
    const share = `INSERT INTO account_addresses (account_id, address, verified)
      SELECT (SELECT max(id) FROM accounts), address, true FROM account_addresses WHERE account_id = $1`;
    await asOwner(stage.appUrl, (client) => client.query(share, [stage.account]));
    return historyAt(stage, await open(stage), 'blocked');
  },
  'case-awaiting-review': async (stage) => historyAt(stage, await open(stage), 'awaiting_review'),
  async 'case-completed'(stage) {
    const id = await open(stage);
    await historyAt(stage, id, 'awaiting_review');
    for (const step of [claim, propose, complete]) await step(stage.as, id);
    return wholeRun(stage.client.workflow.getHandle(id));
  },
  async 'case-cancelled'(stage) {
    const id = await open(stage, scheduled);
    await historyAt(stage, id, 'scheduled');
    await stage.as.application(`/v1/erasures/${id}/cancel`, {});
    return wholeRun(stage.client.workflow.getHandle(id));
  },
  async 'case-continued-as-new'(stage) {
    const id = await open(stage);
    await historyAt(stage, id, 'awaiting_review');
    const handle = stage.client.workflow.getHandle(id);
    const { runId } = await handle.describe();
    while ((await handle.describe()).runId === runId)
      await Promise.all(Array.from({ length: 50 }, () => handle.signal('wake')));
    return stage.client.workflow.getHandle(id, runId).fetchHistory();
  },
  'find-late-writes': run('findLateWrites'),
  reconcile: run('reconcile'),
  'replay-ledger': request('/admin/replays'),
  'sweep-requested': request('/admin/sweeps'),
  'sweep-scheduled': run('sweepRetention'),
};
