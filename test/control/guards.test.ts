import { beforeAll, describe, expect, test } from '@jest/globals';
import { answerOf, useDesk, type Proposed } from '../support/desk.ts';

const desk = useDesk();
const failureOf = (work: Promise<unknown>) => work.then(() => 'no failure').catch((error: Error) => error.message);

async function completed(): Promise<Proposed> {
  const pending = await desk.proposed();
  await desk.call('settle_review', await desk.attempt(pending.id, pending.review));
  return pending;
}

async function writesTo(table: string): Promise<string[]> {
  const [{ name }] = await desk.owner.sql(
    `SELECT quote_ident(attname) AS name FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 AND attidentity = '' AND attgenerated = '' LIMIT 1`,
    [table],
  );
  return [
    `INSERT INTO ${table} DEFAULT VALUES`,
    `UPDATE ${table} SET ${name} = ${name}`,
    `DELETE FROM ${table}`,
    `TRUNCATE ${table} CASCADE`,
  ];
}

/** The distinct ways in which each write to each table fails. */
function tryEveryWrite(): Promise<Set<string>> {
  return desk.changesNothing(async () => {
    const failures = new Set<string>();
    for (const table of desk.tables) {
      for (const write of await writesTo(table))
        failures.add((await failureOf(desk.service.sql(write))).replace(/ for table .*/, ''));
    }
    return failures;
  });
}

test('when the audit entry fails, the case, the review and the event all roll back', async () => {
  const { id, review } = await desk.proposed();
  const attempt = await desk.attempt(id, review);
  await desk.owner.sql(
    "ALTER TABLE control.audit_entry ADD CONSTRAINT is_full CHECK (action <> 'case.completed') NOT VALID",
  );
  expect(await desk.changesNothing(() => failureOf(desk.call('settle_review', attempt)))).toContain('is_full');

  await desk.owner.sql('ALTER TABLE control.audit_entry DROP CONSTRAINT is_full');
  expect(await desk.call('settle_review', attempt)).toMatchObject({ outcome: 'accepted' });
});

test('not even the owner can complete a case without a review, or change what was reviewed', async () => {
  const [open, closed] = [await desk.proposed(), await completed()];
  const asOwner = (text: string, id: string) => desk.changesNothing(() => failureOf(desk.owner.sql(text, [id])));
  const complete = "UPDATE control.erasure_case SET stage = 'completed', closed_at = now() WHERE id = $1";
  expect(await asOwner(complete, open.id)).toBe('direct_write');
  expect(await asOwner('UPDATE control.erasure_case SET deadline = now() WHERE id = $1', closed.id)).toBe(
    'case_closed',
  );
  for (const change of [
    "UPDATE control.proposal SET manifest_checksum = '' WHERE id = $1",
    "UPDATE control.handling_task SET evidence_ref = 'other' WHERE proposal_id = $1",
    'DELETE FROM control.review WHERE proposal_id = $1',
  ]) {
    expect(await asOwner(change, closed.proposal.proposal)).toBe('immutable');
  }
});

test('every command pins its search path and is closed to PUBLIC, and no foreign key cascades', async () => {
  const loose = await desk.owner.sql(`
    SELECT proname FROM pg_proc WHERE pronamespace = 'control'::regnamespace
      AND (proconfig::text LIKE '%search_path=pg_catalog%' AND NOT has_function_privilege('public', oid, 'EXECUTE')) IS NOT TRUE
    UNION ALL SELECT conname FROM pg_constraint WHERE connamespace = 'control'::regnamespace AND contype = 'f'
      AND NOT (confdeltype IN ('a', 'r') AND confupdtype IN ('a', 'r'))`);
  expect(loose).toEqual([]);
});

test('the service role can write to no table, and call nothing but commands', async () => {
  await completed();
  expect(await tryEveryWrite()).toEqual(new Set(['permission denied']));
  expect(await failureOf(desk.service.sql("SELECT guard.audit('forged', NULL, NULL)"))).toContain('permission denied');
  expect(await desk.call('guard_faults')).toEqual([]);
});

describe('after GRANT ALL on every table', () => {
  beforeAll(() =>
    desk.owner.sql(`GRANT ALL ON ALL TABLES IN SCHEMA control TO ${desk.database.serviceRole};
                    GRANT ALL ON ALL SEQUENCES IN SCHEMA control TO ${desk.database.serviceRole}`),
  );

  test('insert, update, delete and truncate still change nothing', async () => {
    expect(await tryEveryWrite()).toEqual(new Set(['direct_write']));
  });

  test('no setting and no other kind of statement completes a case', async () => {
    const { id } = await desk.proposed();
    const set = "SET stage = 'completed', status = 'completed', closed_at = now()";
    const update = `UPDATE control.erasure_case ${set} WHERE id = '${id}'`;
    const forgeries = [
      update,
      `WITH done AS (${update} RETURNING id) SELECT FROM done`,
      `MERGE INTO control.erasure_case USING (SELECT) one ON id = '${id}' WHEN MATCHED THEN UPDATE ${set}`,
      `SET LOCAL session_replication_role = replica; ${update}`,
      `SET LOCAL ROLE ${desk.database.owner}; ${update}`,
      `ALTER TABLE control.erasure_case DISABLE TRIGGER USER; ${update}`,
    ];
    for (const forgery of forgeries) {
      const failure = await desk.changesNothing(() => failureOf(desk.service.sql(forgery)));
      expect(failure).toMatch(/^(direct_write|permission denied|must be owner)/);
    }
  });

  test('readiness names the right to replace a guard, and the commands work as before', async () => {
    expect(await desk.call('guard_faults')).toEqual([expect.stringContaining('holds TRIGGER')]);
    const { id, review } = await desk.proposed();
    expect(await answerOf(desk.attempt(id, { ...review, ...desk.operator }))).toBe('not_permitted');
    expect((await desk.read((await completed()).id)).status).toBe('completed');
  });

  test('with a guard disabled, row security still refuses the write, and readiness names the table', async () => {
    const { id } = await desk.proposed();
    await desk.owner.sql('ALTER TABLE control.erasure_case DISABLE TRIGGER USER');
    await desk.changesNothing(() => desk.service.sql('UPDATE control.erasure_case SET holds = 9 WHERE id = $1', [id]));
    expect(await desk.call('guard_faults')).toContainEqual(expect.stringContaining('control.erasure_case'));
  });
});
