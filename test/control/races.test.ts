import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { answerOf, connect, useDesk, type Connection, type Proposed } from '../support/desk.ts';

type Command = [name: string, args: object];

const desk = useDesk();
const accepted = { outcome: 'accepted', refusal: null };
const refused = (refusal: string) => ({ outcome: 'refused', refusal });

/** What pg_locks shows `waiter` waiting for, behind `holder` alone: the row of a table, or an advisory lock. */
async function waitOf(waiter: Connection, holder: Connection): Promise<string> {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(5)) {
    // Whoever waits for a row holds its tuple lock, and waits for the transaction that has the row.
    const [wait] = await desk.owner.sql(
      `SELECT coalesce('row of ' || queued.relation::regclass, wanted.locktype) AS lock
       FROM pg_locks wanted LEFT JOIN pg_locks queued ON queued.pid = wanted.pid AND queued.locktype = 'tuple'
       WHERE wanted.pid = $1 AND NOT wanted.granted AND pg_blocking_pids($1) = ARRAY[$2::int]`,
      [waiter.pid, holder.pid],
    );
    if (wait) return wait.lock;
  }
  throw new Error('The second command never waited for the first.');
}

/** Runs the first command, and commits it only once the second is seen waiting for it on another connection. */
async function race(first: Command, second: Command) {
  await using one = await connect(desk.database.serviceUrl);
  await using other = await connect(desk.database.serviceUrl);
  await one.sql('BEGIN');
  const firstAnswer = await one.call(...first);
  const secondAnswer = answerOf(other.call(...second));
  const wait = await waitOf(other, one);
  await one.sql('COMMIT');
  return { wait, first: firstAnswer, second: await secondAnswer };
}

const caseRow = 'row of control.erasure_case';
const settling = async ({ id, review }: Proposed, change = {}): Promise<Command> => [
  'settle_review',
  await desk.attempt(id, { ...review, ...change }),
];
const holding = async (id: string): Promise<Command> => [
  'place_hold',
  desk.holdOn((await desk.read(id)).subject_digest),
];

/** The case's status, its final reviews, and how often it was logged as completed. */
async function endOf({ id }: Proposed) {
  const [{ status, reviews, completions }] = await desk.service.sql(
    `SELECT status,
       ARRAY(SELECT decision FROM control.review JOIN control.proposal ON id = proposal_id WHERE case_id = c.id) AS reviews,
       (SELECT count(*)::int FROM control.case_event WHERE case_id = c.id AND type = 'completed') AS completions
     FROM control.erasure_case c WHERE id = $1`,
    [id],
  );
  return [status, reviews, completions];
}
const completedOnce = ['completed', ['complete_handling'], 1];

test('a hold waits for a completion, and leaves the closed case alone', async () => {
  const pending = await desk.proposed();
  const seen = await race(await settling(pending), await holding(pending.id));
  expect(seen).toEqual({ wait: caseRow, first: accepted, second: [] });
  expect(await endOf(pending)).toEqual(completedOnce);
});

test('a completion waits for a hold, and is refused', async () => {
  const pending = await desk.proposed();
  const seen = await race(await holding(pending.id), await settling(pending));
  expect(seen).toEqual({ wait: caseRow, first: [pending.id], second: refused('on_hold') });
  expect(await endOf(pending)).toEqual(['blocked', [], 0]);
});

test('a completion waits for a rejection, and is refused', async () => {
  const pending = await desk.proposed();
  const seen = await race(await settling(pending, { ...desk.reviewer, decision: 'reject' }), await settling(pending));
  expect(seen).toMatchObject({ wait: caseRow, first: { outcome: 'rejected' }, second: refused('already_reviewed') });
  expect(await endOf(pending)).toEqual(['awaiting_review', ['reject'], 0]);
});

test.each([
  ['a rejection', 'reject'],
  ["a second reviewer's completion", 'complete_handling'],
])('%s waits for a completion, and is refused', async (_, decision) => {
  const pending = await desk.proposed();
  const seen = await race(await settling(pending), await settling(pending, { ...desk.reviewer, decision }));
  expect(seen).toEqual({ wait: caseRow, first: accepted, second: refused('already_reviewed') });
  expect(await endOf(pending)).toEqual(completedOnce);
});

describe('an exact retry waits for the original, and gets its answer', () => {
  test('of a proposal', async () => {
    const proposing: Command = ['propose_handling', await desk.draft(await desk.claimed())];
    expect(await race(proposing, proposing)).toEqual({ wait: caseRow, first: 'created', second: 'repeated' });
  });

  test('of a review', async () => {
    const pending = await desk.proposed();
    const requesting: Command = ['request_review', pending.review];
    const { wait, first, second } = await race(requesting, requesting);
    expect([wait, second]).toEqual([caseRow, first]);
    expect(await race(await settling(pending), requesting)).toEqual({ wait: caseRow, first: accepted, second: first });
    expect(await endOf(pending)).toEqual(completedOnce);
  });

  test('of a settlement', async () => {
    const pending = await desk.proposed();
    const command = await settling(pending);
    expect(await race(command, command)).toEqual({ wait: caseRow, first: accepted, second: accepted });
    expect(await endOf(pending)).toEqual(completedOnce);
  });
});

test('one proposal ID sent for two cases at once is refused for the second', async () => {
  const [one, other] = [await desk.draft(await desk.claimed()), await desk.draft(await desk.claimed())];
  const seen = await race(['propose_handling', one], ['propose_handling', { ...other, proposal: one.proposal }]);
  expect(seen).toEqual({ wait: 'advisory', first: 'created', second: 'id_reused' });
});

describe.each([
  ['reviewer', 'revoke_staff', 'not_permitted'],
  ['reviewer', 'save_staff', 'not_permitted'],
  ['proposer', 'revoke_staff', 'proposer_revoked'],
  ['proposer', 'save_staff', 'proposer_revoked'],
] as const)("taking the %s's authority with %s", (role, name, code) => {
  const revoking = async ({ [role]: person }: Proposed): Promise<Command> => [
    name,
    name === 'save_staff' ? await desk.grantOf(person, ['hold']) : { ...desk.administrator, staff: person.actor },
  ];

  test('makes a completion wait, and refuses it', async () => {
    const pending = await desk.proposed();
    const seen = await race(await revoking(pending), await settling(pending));
    expect(seen).toMatchObject({ wait: 'row of control.staff', second: refused(code) });
    expect(await endOf(pending)).toEqual(['awaiting_review', [], 0]);
  });

  test('waits for a completion that has begun', async () => {
    const pending = await desk.proposed();
    const seen = await race(await settling(pending), await revoking(pending));
    expect(seen).toMatchObject({ wait: 'row of control.staff', first: accepted });
    expect(await endOf(pending)).toEqual(completedOnce);
  });
});

test.each(['hold', 'case'])('a new case and a new hold find each other when the %s comes first', async (first) => {
  const request = desk.request();
  const opening: Command = ['open_case', request];
  const placing: Command = ['place_hold', desk.holdOn(request.subjectDigest)];
  const { wait } = await (first === 'hold' ? race(placing, opening) : race(opening, placing));
  expect([wait, (await desk.read(request.case)).status]).toEqual(['advisory', 'blocked']);
});

test('of two administrators who revoke each other, one remains', async () => {
  const [one, other] = [await desk.hire('administer'), await desk.hire('administer')];
  const seen = await race(
    ['revoke_staff', { ...one, staff: other.actor }],
    ['revoke_staff', { ...other, staff: one.actor }],
  );
  expect(seen).toMatchObject({ wait: 'advisory', second: 'not_permitted' });
});

describe('a command that changes several cases locks them in order of ID, so that two cannot deadlock', () => {
  async function lifting(id: string): Promise<Command> {
    const hold = desk.holdOn((await desk.read(id)).subject_digest);
    await desk.call('place_hold', hold);
    return ['lift_hold', { ...desk.administrator, hold: hold.hold }];
  }

  async function freezing(checksum: string): Promise<Command> {
    const inventory = await desk.call('propose_inventory', { ...desk.operator, checksum, source: '', scopes: [] });
    return ['approve_inventory', { ...desk.reviewer, inventory, checksum }];
  }

  test.each([
    ['lifting a hold', lifting],
    ['freezing an inventory', freezing],
  ])('%s', async (_, commandFor) => {
    const [low, high] = [crypto.randomUUID(), crypto.randomUUID()].toSorted() as [string, string];
    for (const id of [high, low]) await desk.open({ case: id });
    await desk.block(high, 'inventory_drift', 'on_hold');
    await desk.block(low, 'inventory_drift');
    const command = await commandFor(low);

    await using holder = await connect(desk.database.ownerUrl);
    await using waiter = await connect(desk.database.serviceUrl);
    const lock = (id: string) =>
      holder.sql('SELECT id FROM control.erasure_case WHERE id = $1 FOR UPDATE NOWAIT', [id]);
    await holder.sql('BEGIN');
    await lock(low);
    const woken = waiter.call(...command);
    expect(await waitOf(waiter, holder)).toBe(caseRow);
    const laterRow = await lock(high).catch((error: Error) => error.message);
    await holder.sql('ROLLBACK');
    expect(await woken).toEqual(expect.arrayContaining([low, high]));
    expect(laterRow).toEqual([{ id: high }]);
  });
});
