import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { addBulkRows } from '../../examples/community/seed.ts';
import { postgresPrograms } from '../../src/dev/programs/postgres-programs.ts';
import { openTransaction } from '../support/blog.ts';
import { createCommunity, wrongTallies } from '../support/community.ts';
import { startTestStack, type TestStack } from '../support/stack.ts';

let community: Awaited<ReturnType<typeof createCommunity>>;
let stack: TestStack;

beforeAll(async () => {
  community = await createCommunity();
  stack = await startTestStack(readFileSync(community.inventoryPath, 'utf8'), community.env);
});
afterAll(() => stack[Symbol.asyncDispose]());

async function contributorsOf(account: string): Promise<string[]> {
  const bindings = await community.database.query(
    'SELECT contributor_id FROM account_contributor_bindings WHERE account_id = $1',
    [account],
  );
  return bindings.map(({ contributor_id }) => contributor_id);
}

/** With every payload as text, where a search can see into it. */
async function historyOf(id: string) {
  const { events } = await stack.client.workflow.getHandle(id).fetchHistory();
  const decode = (value: any): any => {
    if (ArrayBuffer.isView(value)) return Buffer.from(value as Uint8Array).toString();
    return value && typeof value === 'object' ? Object.values(value).map(decode) : value;
  };
  return { length: events!.length, text: JSON.stringify(decode(events)) };
}

test('a whole case leaves nothing of the person in its history, the logs or the control database', async () => {
  const subject = community.demoSubject;
  const before = JSON.stringify(await community.rows());
  const addresses = [...new Set(before.match(/member-3-[\w.-]+@community\.example/g))];
  const aliases = [...new Set(before.match(/spotter-3-\w+/g))];
  const contributors = await contributorsOf(subject);
  expect([addresses, aliases, contributors].map(({ length }) => length > 0)).toEqual([true, true, true]);

  const { id } = await stack.erase(subject);
  await stack.call('operator', `/admin/cases?search=${addresses[0]}`);
  await stack.call('operator', `/nowhere/${addresses[0]}`);
  const suppression = await stack.call('application', '/v1/suppressions/check', {
    identifier: 'contributor',
    value: contributors[0],
  });
  expect(suppression.body.suppressed).toBe(true);
  expect((await stack.complete(id)).body.outcome).toBe('accepted');
  await stack.client.workflow.getHandle(id).result();

  const history = await historyOf(id);
  expect(history.length).toBeLessThanOrEqual(100);
  expect(history.text).toContain('Erase social: ');
  expect(history.text).toContain(String.raw`\"activity_type\":\"Erase social\"`);
  const { bin, env } = await postgresPrograms();
  const dump = execFileSync(join(bin, 'pg_dump'), [stack.control.superuserUrl], {
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  expect(dump).toContain(id);
  const kept = [history.text, ...stack.logs, dump].join('\n').toLowerCase();
  const spellings = [...addresses, ...aliases, ...contributors].flatMap((value) => [
    value.toLowerCase(),
    Buffer.from(value).toString('hex'),
  ]);
  expect(spellings.filter((spelling) => kept.includes(spelling))).toEqual([]);
});

test('a worker that stops after the bindings are deleted is followed by one that erases every contributor', async () => {
  const contributors = await contributorsOf('4');
  const tablesNamingThem = async () =>
    Object.entries(await community.rows())
      .filter(([, rows]) => contributors.some((contributor) => JSON.stringify(rows).includes(contributor)))
      .map(([table]) => table);
  // Enough for a step of its own, which a stopping worker gives up. It would finish a run of small ones.
  await addBulkRows({ databaseUrl: community.database.url, account: '4', nonces: 5000 });
  const nonce = `SELECT FROM contributor_nonces WHERE contributor_id = '${contributors[0]}' FOR UPDATE`;
  await using gate = await openTransaction(community.database.url, nonce);
  const { id } = await stack.erase('4');
  await gate.untilWaitedFor();
  const stopping = stack.worker.stop();
  await gate.commit();
  await stopping;
  expect(await contributorsOf('4')).toEqual([]);
  expect(await tablesNamingThem()).toContain('observations');

  await stack.worker.start();
  await stack.reaches(id, 'awaiting_review');
  const { scopes } = (await stack.call('application', `/v1/erasures/${id}/report`)).body;
  expect(scopes.map(({ status }: any) => status)).toEqual(Array(7).fill('completed'));
  // The inventory keeps these rows, with their link.
  expect((await tablesNamingThem()).toSorted()).toEqual(['training_consents', 'trust.duplicate_signal_hashes']);
  expect(await community.database.query(wrongTallies)).toEqual([{ wrong: 0 }]);
});
