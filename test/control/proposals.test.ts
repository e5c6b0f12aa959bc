import { createHash, randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { answerOf, cameBack, connect, receiptFor, useDesk } from '../support/desk.ts';
import { createRole } from '../support/postgres.ts';
import { sevenTasks } from '../support/tasks.ts';

const desk = useDesk();
const refusalOf = (proposal: object) => desk.changesNothing(() => answerOf(desk.call('propose_handling', proposal)));

const withTask = (change: object) => ({ tasks: sevenTasks().map((task, at) => (at ? task : { ...task, ...change })) });
const retainedUntil = (reviewBy?: string) => withTask({ outcome: 'documented_retention', reviewBy });

describe('a proposal is refused, and nothing changes', () => {
  test.each<[string, string, object]>([
    ['one factor', 'assurance_too_low', { assurance: 'aal1' }],
    ['no assurance', 'assurance_too_low', { assurance: null }],
    ['an unknown actor', 'not_permitted', { actor: randomUUID() }],
    ['no actor', 'not_permitted', { actor: null }],
    ['an unknown case', 'case_not_found', { case: randomUUID() }],
    ['no ID', 'invalid_request', { proposal: null }],
    ['another execution', 'execution_mismatch', { execution: randomUUID() }],
    ['no execution', 'execution_mismatch', { execution: null }],
    ['an old revision', 'stale_revision', { caseRevision: 1 }],
    ['no revision', 'stale_revision', { caseRevision: null }],
    ['a blank reason', 'reason_required', { reason: ' \n' }],
    ['an overlong reason', 'reason_required', { reason: 'x'.repeat(2001) }],
    ['no answer from the stores', 'stores_not_read', { residue: null }],
    ['no tasks', 'tasks_incomplete', { tasks: null }],
    ['six tasks', 'tasks_incomplete', { tasks: sevenTasks().slice(1) }],
    ['an eighth task', 'tasks_incomplete', { tasks: [...sevenTasks(), sevenTasks()[0]] }],
    ['one domain twice', 'tasks_incomplete', withTask({ domain: 'identities' })],
    ['a declared owned_execution', 'tasks_incomplete', withTask({ domain: 'owned_execution' })],
    ['no system scope', 'task_invalid', withTask({ systemScope: '' })],
    ['no policy', 'task_invalid', withTask({ policyRef: null })],
    ['no evidence', 'task_invalid', withTask({ evidenceRef: undefined })],
    ['evidence that is not text', 'task_invalid', withTask({ evidenceRef: ['a'] })],
    ['a short digest', 'task_invalid', withTask({ evidenceSha256: 'ab' })],
    ['a made-up outcome', 'task_invalid', withTask({ outcome: 'erased' })],
    ['a made-up field', 'task_invalid', withTask({ approved: 'yes' })],
    ['a retention with no deadline', 'review_deadline_invalid', retainedUntil()],
    ['a past deadline', 'review_deadline_invalid', retainedUntil('2020-01-01T00:00:00Z')],
    ['an infinite deadline', 'review_deadline_invalid', retainedUntil('infinity')],
    ['a day that does not exist', 'review_deadline_invalid', retainedUntil('2999-02-30T00:00:00Z')],
    ['a deadline with no time zone', 'review_deadline_invalid', retainedUntil('2999-01-01T00:00:00')],
    ['a deadline on an erasure', 'review_deadline_invalid', withTask({ reviewBy: '2999-01-01T00:00:00Z' })],
  ])('with %s: %s', async (_, code, change) => {
    expect(await refusalOf({ ...(await desk.draft(await desk.claimed())), ...change })).toBe(code);
  });

  const identity = { method: 'letter', reference: 'scan-2' };
  test.each<[string, string, (id: string, by: any) => Promise<unknown>]>([
    ['the operator is revoked', 'not_permitted', (_, by) => desk.revoke(by)],
    [
      'the operator keeps every other capability',
      'not_permitted',
      async (_, by) => desk.call('save_staff', await desk.grantOf(by, ['review', 'hold', 'administer'])),
    ],
    ['another operator takes over', 'not_assigned', (id) => desk.call('claim_case', { ...desk.operator, case: id })],
    [
      'new evidence is not verified',
      'identity_unverified',
      (id, by) => desk.call('record_identity', { ...by, case: id, ...identity }),
    ],
    ['a hold is placed', 'on_hold', (id) => desk.hold(id)],
    ['an object is uncertain', 'not_awaiting_review', (id) => desk.block(id, 'object_uncertain')],
    ['a store is unavailable', 'not_awaiting_review', (id) => desk.block(id, 'store_unavailable')],
    ['the schema drifts', 'inventory_drift', (id) => desk.block(id, 'inventory_drift')],
  ])('once %s: %s', async (_, code, change) => {
    const by = await desk.hire('operate');
    const id = await desk.claimed(by);
    await change(id, by);
    expect(await refusalOf(await desk.draft(id, by))).toBe(code);
  });

  test('while nobody has claimed the case', async () => {
    const id = await desk.open();
    await desk.verify(id);
    expect(await refusalOf(await desk.draft(id))).toBe('not_assigned');
  });

  test('until the execution has verified exactly the scopes of its inventory', async () => {
    const id = await desk.open();
    await desk.call('claim_case', { ...desk.operator, case: id });
    const draft = await desk.draft(id);
    for (const names of [[], ['account'], ['account', 'content', 'other']]) {
      const args = { case: id, execution: draft.execution, receipt: receiptFor(names), keepAddresses: '1 day' };
      expect(await desk.changesNothing(() => answerOf(desk.call('record_verification', args)))).toBe(
        'execution_incomplete',
      );
    }
    expect(await refusalOf(draft)).toBe('not_awaiting_review');
  });

  test('on a case that is cancelled or completed', async () => {
    const cancelled = await desk.open();
    await desk.call('cancel_case', { ...desk.operator, case: cancelled });
    const { id, proposer, review } = await desk.proposed();
    await desk.call('settle_review', await desk.attempt(id, review));
    for (const closed of [cancelled, id])
      expect(await refusalOf(await desk.draft(closed, proposer))).toBe('case_closed');
  });

  test('from the owner, a superuser or any other role', async () => {
    const draft = await desk.draft(await desk.claimed());
    const stranger = await createRole();
    await desk.owner.sql(`GRANT USAGE ON SCHEMA control TO ${stranger.name};
      GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA control TO ${stranger.name}`);
    const { ownerUrl, superuserUrl, name } = desk.database;
    for (const url of [ownerUrl, superuserUrl, stranger.urlOf(name)]) {
      await using other = await connect(url);
      expect(await desk.changesNothing(() => answerOf(other.call('propose_handling', draft)))).toBe('not_service_role');
    }
  });
});

test('records that came back store no proposal, and force an execution that a second person approves', async () => {
  const by = await desk.hire('operate', 'review');
  const id = await desk.claimed(by);
  const first = await desk.draft(id, by);
  expect(await desk.call('propose_handling', { ...first, residue: cameBack })).toBe('records_recreated');
  const { status, proposal_id, plan_checksum: planChecksum } = await desk.read(id);
  expect([status, proposal_id]).toEqual(['awaiting_approval', null]);
  expect(await refusalOf(await desk.draft(id, by))).toBe('not_awaiting_review');

  const approve = (more: object) => answerOf(desk.call('approve_case', { case: id, planChecksum, ...more }));
  await desk.changesNothing(async () => {
    expect(await approve(by)).toBe('second_person_required');
    expect(await approve({ ...desk.reviewer, planChecksum: 'another' })).toBe('checksum_mismatch');
  });
  await approve(desk.reviewer);
  await desk.verify(id);
  const second = await desk.draft(id, by);
  expect(await refusalOf({ ...second, execution: first.execution })).toBe('execution_mismatch');
  expect(await desk.call('propose_handling', second)).toBe('created');
});

test('an exact retry changes nothing, needs its authority again, and other content is refused', async () => {
  const { id, proposer, proposal } = await desk.proposed();
  await desk.hold(id);
  expect(await refusalOf(proposal)).toBe('repeated');
  const changes = [
    { reason: 'Another reason' },
    { caseRevision: proposal.caseRevision + 1 },
    { execution: randomUUID() },
    { case: await desk.claimed(proposer) },
    withTask({ evidenceRef: 'tickets/other' }),
    desk.operator,
  ];
  for (const change of changes) expect(await refusalOf({ ...proposal, ...change })).toBe('id_reused');
  expect(await refusalOf({ ...proposal, assurance: 'aal1' })).toBe('assurance_too_low');
  await desk.revoke(proposer);
  expect(await refusalOf(proposal)).toBe('not_permitted');
});

test('the checksum covers a manifest that binds the execution, operator, revision and tasks', async () => {
  const { id, proposer, proposal, review } = await desk.proposed(retainedUntil('2999-01-01T02:00:00+02:00'));
  const [{ manifest }] = await desk.service.sql('SELECT manifest FROM control.proposal WHERE case_id = $1', [id]);
  expect(createHash('sha256').update(manifest).digest('hex')).toBe(review.manifestChecksum);
  const { ownedExecution, tasks } = JSON.parse(manifest);
  expect(ownedExecution).toMatchObject({
    caseId: id,
    caseRevision: proposal.caseRevision,
    operatorId: proposer.actor,
    execution: { id: proposal.execution },
    identity: { vouchedBy: 'application' },
    scopes: receiptFor(['account', 'content']),
  });
  expect(new Set(tasks)).toEqual(new Set(retainedUntil('2999-01-01T00:00:00.000Z').tasks));
});
