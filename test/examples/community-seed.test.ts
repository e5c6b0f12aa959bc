import { expect, test } from '@jest/globals';
import { addBulkRows } from '../../examples/community/seed.ts';
import { createCommunity, wrongTallies } from '../support/community.ts';
import { createRole, query } from '../support/postgres.ts';

const community = await createCommunity({ accounts: 30, seed: 7 });
const timeless = async ({ rows }) =>
  JSON.stringify(await rows(), (key, value) => (key.endsWith('_at') ? undefined : value));

test('a seed gives the same rows and files each time, and another seed gives others', async () => {
  const same = await createCommunity({ accounts: 30, seed: 7 });
  const other = await createCommunity({ accounts: 30, seed: 8 });
  expect(JSON.parse(await timeless(same))).toEqual(JSON.parse(await timeless(community)));
  expect(same.files()).toEqual(community.files());
  expect(other.files()).not.toEqual(community.files());
});

test('the smallest community fills every table, with the right tallies', async () => {
  const { rows, database } = await createCommunity({ accounts: 5 });
  expect(Object.entries(await rows()).filter(([, found]) => found.length === 0)).toEqual([]);
  expect(await database.query(wrongTallies)).toEqual([{ wrong: 0 }]);
  await expect(createCommunity({ accounts: 4 })).rejects.toThrow('from 5 to');
});

test('duplicate-signal hashes are open to the trust role, and to no other', async () => {
  const role = await createRole();
  const read = (table) => query(role.urlOf(community.database.name), `SELECT FROM ${table}`);
  await expect(read('trust.duplicate_signal_hashes')).rejects.toThrow('permission denied');
  await query(community.database.superuserUrl, `GRANT community_trust TO ${role.name}`);
  expect(await read('trust.duplicate_signal_hashes')).not.toHaveLength(0);
  await expect(read('accounts')).rejects.toThrow('permission denied');
});

test('bulk rows go to one account, and keep the tallies right', async () => {
  const { database } = await createCommunity();
  await addBulkRows({ databaseUrl: database.url, account: '1', nonces: 300, comments: 200, votes: 100 });
  const count = (table) =>
    `(SELECT count(*)::int FROM ${table} JOIN account_contributor_bindings USING (contributor_id) WHERE account_id = 1)`;
  const [{ counts }] = await database.query(
    `SELECT ARRAY[${['contributor_nonces', 'feedback_comments', 'feedback_votes'].map(count).join()}] AS counts`,
  );
  expect(counts).toEqual([302, 201, 104]);
  expect(await database.query(wrongTallies)).toEqual([{ wrong: 0 }]);
  await expect(addBulkRows({ databaseUrl: database.url, account: '99', nonces: 1 })).rejects.toThrow('does not exist');
});
