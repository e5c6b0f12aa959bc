import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CaseModel } from '../support/case-model.ts';
import { answerOf, cameBack, useDesk, type Person } from '../support/desk.ts';
import { sevenTasks } from '../support/tasks.ts';

const desk = useDesk();
const capabilities = ['operate', 'review'];

const weights = {
  claim: 2,
  hold: 1,
  lift: 3,
  propose: 6,
  review: 6,
  revoke: 1,
  rehire: 3,
  recreate: 1,
  erase: 2,
  retry: 2,
};
const rarely = fc.constantFrom(false, false, true);
const command = fc.record({
  name: fc.oneof(...Object.entries(weights).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight }))),
  /** How far along from the person whose move it would usually be. */
  who: fc.constantFrom(0, 0, 0, 1, 2),
  /** An older revision or proposal than the latest. */
  old: rarely,
  /** An unknown outcome, a rejection, or a retry with other content. */
  odd: rarely,
});

const tasksWith = (hasUnknown: boolean) =>
  sevenTasks().map((task, at) => (hasUnknown && at === 3 ? { ...task, outcome: 'unknown' } : task));

/** A verified case. Each move is made in both worlds, and gives the model's outcome and then the database's. */
async function newGame() {
  const people = [await desk.hire(...capabilities), await desk.hire(...capabilities), await desk.hire(...capabilities)];
  const id = await desk.claimed(people[0]);
  const model = Object.assign(new CaseModel(), { assignee: people[0].actor });
  const firstRevision = (await desk.read(id)).revision;
  const lifts: (() => Promise<unknown>)[] = [];
  const sent: any[] = [];
  const residue = () => (model.recreated ? cameBack : []);
  const done = (work: Promise<unknown>) => answerOf(work.then(() => 'done'));

  async function send(draft, hasUnknown: boolean) {
    const args = { ...draft, tasks: tasksWith(hasUnknown), residue: residue() };
    sent.push({ draft, hasUnknown });
    const proposal = { by: draft.actor, revision: draft.caseRevision - firstRevision, hasUnknown };
    return [model.propose(draft.proposal, proposal), await answerOf(desk.call('propose_handling', args))];
  }

  async function settle(review: object, found: object[]) {
    const attempt = await desk.attempt(id, review);
    const { outcome, refusal } = await desk.call('settle_review', { ...attempt, residue: found });
    await desk.call('report_refusal', { attempt: attempt.attempt });
    return refusal ?? outcome;
  }

  const moves: Record<string, (by: Person, how: { old: boolean; odd: boolean }) => Promise<unknown[] | undefined>> = {
    claim: async (by) => [model.claim(by.actor), await done(desk.call('claim_case', { ...by, case: id }))],
    hold: async () => [model.changeHolds(1), await done(desk.hold(id).then((lift) => lifts.push(lift)))],
    lift: async () => (lifts.length > 0 ? [model.changeHolds(-1), await done(lifts.pop()!())] : undefined),
    revoke: async (by) => void (await desk.revoke(by), model.revoked.add(by.actor)),
    rehire: async (by) =>
      void (await desk.call('save_staff', await desk.grantOf(by, capabilities)), model.revoked.delete(by.actor)),
    recreate: async () => void (model.recreated = true),
    async erase(by) {
      const planChecksum = (await desk.read(id)).plan_checksum ?? randomUUID();
      const approval = desk.call('approve_case', { ...by, case: id, planChecksum });
      return [model.eraseAgain(by.actor), await done(approval.then(() => desk.verify(id)))];
    },
    async propose(by, { old, odd }) {
      const draft = await desk.draft(id, by);
      return send({ ...draft, caseRevision: draft.caseRevision - Number(old) }, odd);
    },
    async retry(_, { old, odd }) {
      const earlier = sent.at(old ? 0 : -1);
      return earlier && send(earlier.draft, earlier.hasUnknown !== odd);
    },
    async review(by, { old, odd }) {
      const proposal = [...model.proposals.keys()].at(old ? 0 : -1);
      if (!proposal) return undefined;
      const [decision, found] = [odd ? 'reject' : 'complete_handling', residue()];
      const review = { ...(await desk.approval(proposal, by)), decision };
      return [model.review(proposal, by.actor, decision), await answerOf(settle(review, found))];
    },
  };
  return { id, model, people, moves, firstRevision };
}

test('the database and a model agree on every outcome of random commands', async () => {
  const seen = new Set<unknown>();
  const agree = fc.asyncProperty(fc.array(command, { minLength: 10, maxLength: 30 }), async (commands) => {
    const { id, model, people, moves, firstRevision } = await newGame();
    for (const { name, who, ...how } of commands) {
      const usual = people.findIndex(({ actor }) => actor === model.assignee) + Number(/review|erase/.test(name));
      const [expected, actual] = (await moves[name](people[(usual + who) % 3], how)) ?? [];
      const { status, revision, assignee_id: assignee } = await desk.read(id);
      expect([name, actual, status, revision - firstRevision, assignee]).toEqual([
        name,
        expected,
        model.status,
        model.revision,
        model.assignee,
      ]);
      seen.add(actual);
    }
  });
  await fc.assert(agree, {
    seed: Number(process.env.PROPERTY_SEED ?? 3),
    numRuns: Number(process.env.PROPERTY_RUNS ?? 200),
  });
  const outcomes = `accepted rejected created repeated id_reused already_reviewed case_closed on_hold not_permitted
    not_assigned not_awaiting_review stale_revision proposal_superseded proposer_revoked reviewer_is_proposer
    unknown_outcome records_recreated second_person_required`;
  expect(outcomes.split(/\s+/).filter((outcome) => !seen.has(outcome))).toEqual([]);
});
