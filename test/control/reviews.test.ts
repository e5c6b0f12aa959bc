import { randomBytes, randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { answerOf, cameBack, useDesk, type Proposed } from '../support/desk.ts';
import { query } from '../support/postgres.ts';
import { sevenTasks } from '../support/tasks.ts';

const desk = useDesk();
const refusalOf = (review: object) => desk.changesNothing(() => answerOf(desk.call('request_review', review)));
const settle = async (id: string, review: object) => desk.call('settle_review', await desk.attempt(id, review));
const withTask = (change: object) => ({ tasks: sevenTasks().map((task, at) => (at ? task : { ...task, ...change })) });
const retention = withTask({ outcome: 'documented_retention', reviewBy: '2999-01-01T00:00:00Z' });

/** A refused attempt is stored and logged, and that is all. It stays refused. */
async function refusalAtSettling(attempt: object) {
  const before = await desk.snapshot();
  const settled = await desk.call('settle_review', attempt);
  const after = await desk.snapshot();
  expect(desk.tables.filter((table) => before[table] !== after[table])).toEqual([
    'control.audit_entry',
    'control.case_event',
    'control.review_attempt',
  ]);
  expect(settled.outcome).toBe('refused');
  expect(await desk.changesNothing(() => desk.call('settle_review', { ...attempt, residue: [] }))).toEqual(settled);
  return settled.refusal;
}

describe('a review is refused, and nothing changes', () => {
  test.each<[string, string, (pending: Proposed) => object]>([
    ['one factor', 'assurance_too_low', () => ({ assurance: 'aal1' })],
    ['an operator', 'not_permitted', () => desk.operator],
    ['an administrator', 'not_permitted', () => desk.administrator],
    ['no actor', 'not_permitted', () => ({ actor: null })],
    ['the proposer', 'reviewer_is_proposer', ({ proposer }) => proposer],
    ['the proposer rejecting', 'reviewer_is_proposer', ({ proposer }) => ({ ...proposer, decision: 'reject' })],
    ['an unknown proposal', 'proposal_not_found', () => ({ proposal: randomUUID() })],
    ['another checksum', 'checksum_mismatch', () => ({ manifestChecksum: '0'.repeat(64) })],
    ['no checksum', 'checksum_mismatch', () => ({ manifestChecksum: null, decision: 'reject' })],
    ['a made-up decision', 'invalid_request', () => ({ decision: 'approve' })],
    ['a blank reason', 'reason_required', () => ({ reason: '' })],
  ])('with %s: %s', async (_, code, change) => {
    const pending = await desk.proposed();
    expect(await refusalOf({ ...pending.review, ...change(pending) })).toBe(code);
  });

  test('with an unknown outcome, which can still be rejected', async () => {
    const { id, review } = await desk.proposed(withTask({ outcome: 'unknown' }));
    expect(await refusalOf(review)).toBe('unknown_outcome');
    expect((await settle(id, { ...review, decision: 'reject' })).outcome).toBe('rejected');
  });
});

async function correctIdentity({ id, proposer }: Proposed) {
  await desk.call('record_identity', { ...proposer, case: id, method: 'letter', reference: 'scan-2' });
  await desk.call('verify_identity', { ...desk.reviewer, case: id, caseRevision: (await desk.read(id)).revision });
}

async function claimAwayAndBack({ id, proposer }: Proposed) {
  for (const by of [desk.operator, proposer]) await desk.call('claim_case', { ...by, case: id });
}

async function moveToNewInventory({ id }: Proposed) {
  await desk.block(id, 'inventory_drift');
  await desk.freeze(randomUUID());
  await desk.call('next_move', { case: id });
  await desk.verify(id);
}

function changeOwnership({ id }: Proposed) {
  const [sealedSubject, subjectDigest, witnessDigest] = [randomBytes(32), randomBytes(32), randomBytes(32)];
  const subject = { sealedSubject, subjectDigest, witnessDigest, witnessColumns: 'created_at' };
  return desk.call('resolve_subject', { case: id, ...subject, values: [] });
}

// Tasks never change, so only a superuser can stand in for the passing of time.
const passDeadline = ({ proposal }: Proposed) =>
  query(
    desk.database.superuserUrl,
    `SET session_replication_role = replica;
     UPDATE control.handling_task SET review_by = now() WHERE proposal_id = '${proposal.proposal}' AND review_by IS NOT NULL`,
  );

describe('a completion is refused when asked for and when settled, while a rejection leaves the status alone', () => {
  test.each<[string, string, (pending: Proposed) => Promise<unknown>]>([
    ['a hold', 'on_hold', ({ id }) => desk.hold(id)],
    ['a hold that was lifted again', 'stale_revision', async ({ id }) => (await desk.hold(id))()],
    ['a change of assignment that was undone', 'stale_revision', claimAwayAndBack],
    ['a change of identity evidence', 'stale_revision', correctIdentity],
    ['a change of ownership', 'stale_revision', changeOwnership],
    ['a change of inventory', 'stale_revision', moveToNewInventory],
    ['drift', 'inventory_drift', ({ id }) => desk.block(id, 'inventory_drift')],
    ['an uncertain object', 'stale_revision', ({ id }) => desk.block(id, 'object_uncertain')],
    ['a review deadline', 'deadline_passed', passDeadline],
    ["the proposer's revocation", 'proposer_revoked', ({ proposer }) => desk.revoke(proposer)],
    [
      "the loss of the proposer's capability",
      'proposer_revoked',
      async ({ proposer }) => desk.call('save_staff', await desk.grantOf(proposer, ['review'])),
    ],
    [
      'a newer proposal',
      'proposal_superseded',
      async ({ id, proposer }) => desk.call('propose_handling', await desk.draft(id, proposer)),
    ],
  ])('after %s: %s', async (_, code, change) => {
    const pending = await desk.proposed(retention);
    const { id, review } = pending;
    const attempt = await desk.attempt(id, review);
    await change(pending);
    expect(await refusalOf({ ...review, ...desk.reviewer })).toBe(code);
    expect(await refusalAtSettling(attempt)).toBe(code);

    const { status, revision } = await desk.read(id);
    expect((await settle(id, { ...review, decision: 'reject' })).outcome).toBe('rejected');
    expect(await desk.read(id)).toMatchObject({ status, revision });
  });
});

describe('an attempt is refused for good', () => {
  test('when its reviewer was revoked, even once they are back', async () => {
    const { id, reviewer, review } = await desk.proposed();
    const attempt = await desk.attempt(id, review);
    await desk.revoke(reviewer);
    expect(await refusalAtSettling(attempt)).toBe('not_permitted');
    await desk.call('save_staff', await desk.grantOf(reviewer, ['review']));
    expect(await desk.call('settle_review', attempt)).toEqual({ outcome: 'refused', refusal: 'not_permitted' });
  });

  test('when it is five minutes old', async () => {
    const { id, review } = await desk.proposed();
    const attempt = await desk.attempt(id, review);
    await desk.owner.sql("UPDATE control.review_attempt SET created_at = now() - interval '5 min' WHERE case_id = $1", [
      id,
    ]);
    expect(await refusalAtSettling(attempt)).toBe('attempt_expired');
  });

  test('when the stores were not read, and the reviewer hears of it before a new attempt is made', async () => {
    const { id, review } = await desk.proposed();
    const attempt = await desk.attempt(id, review);
    expect(await refusalAtSettling({ ...attempt, residue: null })).toBe('stores_not_read');
    expect(await refusalOf(review)).toBe(attempt.attempt);
    await desk.call('report_refusal', { attempt: attempt.attempt });
    expect((await settle(id, review)).outcome).toBe('accepted');
  });

  test('when records came back, and the case then awaits the approval of a new plan', async () => {
    const { id, review } = await desk.proposed();
    const attempt = await desk.attempt(id, review);
    const refused = { outcome: 'refused', refusal: 'records_recreated' };
    expect(await desk.call('settle_review', { ...attempt, residue: cameBack })).toEqual(refused);
    expect(await desk.read(id)).toMatchObject({ status: 'awaiting_approval', plan: { residue: cameBack } });
    expect(await desk.changesNothing(() => desk.call('settle_review', attempt))).toEqual(refused);
  });
});

test("a signal with a made-up ID, or with another case's attempt, settles nothing", async () => {
  const [one, other] = [await desk.proposed(), await desk.proposed()];
  const attempt = await desk.attempt(one.id, one.review);
  for (const change of [{ attempt: randomUUID() }, { case: other.id }]) {
    const settling = () => answerOf(desk.call('settle_review', { ...attempt, ...change }));
    expect(await desk.changesNothing(settling)).toBe('not_found');
  }
});

test.each(['complete_handling', 'reject'])(
  '%s is final, and only its exact retry gets its receipt',
  async (decision) => {
    const pending = await desk.proposed();
    const review = { ...pending.review, decision };
    const attempt = await desk.attempt(pending.id, review);
    await desk.call('settle_review', attempt);

    expect(await refusalOf(review)).toBe(attempt.attempt);
    const opposite = { decision: decision === 'reject' ? 'complete_handling' : 'reject' };
    for (const change of [opposite, { reason: 'On second thoughts' }, desk.reviewer]) {
      expect(await refusalOf({ ...review, ...change })).toBe('already_reviewed');
    }
    expect(await refusalOf({ ...review, assurance: 'aal1' })).toBe('assurance_too_low');
    await desk.revoke(pending.reviewer);
    expect(await refusalOf(review)).toBe('not_permitted');
  },
);

test('a closed case is never certified afterwards', async () => {
  const { id, proposer, review: older } = await desk.proposed();
  const newer = await desk.draft(id, proposer);
  await desk.call('propose_handling', newer);
  await settle(id, await desk.approval(newer.proposal));
  expect(await refusalOf(older)).toBe('case_closed');
});

test('a completion stores its receipt, event, audit entry and the next look at each retention', async () => {
  const { id, proposer, reviewer, review } = await desk.proposed(retention);
  expect(await settle(id, review)).toEqual({ outcome: 'accepted', refusal: null });
  const [stored] = await desk.service.sql(
    `SELECT status, receipt,
       ARRAY(SELECT actor_id FROM control.case_event WHERE case_id = c.id AND type = 'completed') AS events,
       ARRAY(SELECT actor_id FROM control.audit_entry WHERE target_id = c.id AND action = 'case.completed') AS audit,
       ARRAY(SELECT due_at FROM control.retention_review WHERE case_id = c.id) AS due
     FROM control.erasure_case c JOIN control.review USING (proposal_id) WHERE c.id = $1`,
    [id],
  );
  expect(stored).toMatchObject({
    status: 'completed',
    receipt: {
      caseId: id,
      manifestChecksum: review.manifestChecksum,
      proposerId: proposer.actor,
      reviewerId: reviewer.actor,
      meaning: expect.stringContaining('does not certify'),
    },
    events: [reviewer.actor],
    audit: [reviewer.actor],
    due: [new Date('2999-01-01T00:00:00Z')],
  });
});
