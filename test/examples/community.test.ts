import { afterAll, describe, expect, test } from '@jest/globals';
import { checkInventory } from '../../src/erasure/check.ts';
import { readInventory } from '../../src/inventory/parse.ts';
import { Stores } from '../../src/stores/stores.ts';
import { createCommunity, wrongTallies } from '../support/community.ts';
import { execute, openRun } from '../support/engine.ts';

const community = await createCommunity({ accounts: 24 });
const { database, demoSubject } = community;
const account = Number(demoSubject);

// Someone else typed the subject's address, and the subject typed someone else's. Neither was verified.
await database.query(`
  INSERT INTO account_addresses (account_id, address)
  SELECT CASE account_id WHEN 1 THEN ${account} ELSE 1 END, address FROM account_addresses
  WHERE verified AND account_id IN (1, ${account})`);

const site = {
  inventory: await readInventory(community.inventoryPath),
  stores: new Stores(community.env),
  markKey: 'test',
};
afterAll(() => site.stores.close());

const problems = await checkInventory(site);
const before = await community.rows();
const filesBefore = community.files();
const receipt = await execute(await openRun(site, demoSubject));
const after = await community.rows();

const oneOf =
  (column, rows, source = column) =>
  (row) =>
    rows.some((other) => other[source] === row[column]);
const ofAccount = (row) => row.account_id === account;
const bindings = before.account_contributor_bindings.filter(ofAccount);
const ofDevices = oneOf('contributor_id', bindings);
const own = (table) => before[table].filter(ofDevices);
const { address } = before.account_addresses.find((row) => ofAccount(row) && row.verified);
const photos = before.evidence_objects.filter(oneOf('session_id', own('evidence_sessions'), 'id'));
const ofPhotos = oneOf('object_id', photos, 'id');
const namesOwner = ({ payload: { owner } }) => owner !== undefined && (ofAccount(owner) || ofDevices(owner));
const former = expect.stringMatching(/^former-\w+$/);

const deleted = {
  account_addresses: ofAccount,
  account_provider_links: ofAccount,
  sessions: ofAccount,
  account_contributor_bindings: ofAccount,
  code_verifiers: (row) => row.address.trim().toLowerCase() === address,
  contributor_device_keys: ofDevices,
  contributor_challenges: oneOf('device_key_id', own('contributor_device_keys'), 'id'),
  contributor_nonces: ofDevices,
  feedback_votes: ofDevices,
  helpfulness_votes: ofDevices,
  evidence_sessions: ofDevices,
  evidence_objects: oneOf('id', photos),
  evidence_copies: ofPhotos,
  training_derivatives: ofDevices,
  jobs: namesOwner,
  job_deduplication_keys: oneOf('job_id', before.jobs.filter(namesOwner), 'id'),
};

const tombstone = { contributor_id: null, alias: former, body: null, tombstoned: true };
const anonymous = { contributor_id: expect.stringMatching(/^anon-\w+$/) };
const changed = {
  accounts: [(row) => row.id === account, { status: 'deleted', alias: former, home_postcode: null }],
  account_key_credentials: [ofAccount, { unsalted_lookup: null, salt: null, salted_verifier: null }],
  feedback_comments: [ofDevices, tombstone],
  feedback_replies: [ofDevices, tombstone],
  ratings: [ofDevices, { contributor_id: null, stars: null, tombstoned: true }],
  observations: [ofDevices, anonymous],
  confirmations: [ofDevices, anonymous],
  disputes: [ofDevices, anonymous],
  moderation_cases: [
    oneOf('reporter_contributor_id', bindings, 'contributor_id'),
    { reporter_contributor_id: null, report: null },
  ],
  training_consents: [ofDevices, { status: 'withdrawn' }],
  export_ledger: [ofAccount, { archive_key: null }],
};

const retained = {
  account_binding_audit: ofAccount,
  account_link_audit: ofAccount,
  account_recovery_audit: ofAccount,
  'trust.duplicate_signal_hashes': ofDevices,
  moderation_cases: (row) => row.actor_account_id === account,
};

// Which rows may be recounted. Their values are checked by `wrongTallies`.
const count = expect.any(Number);
const facts = ['observations', 'confirmations', 'disputes'].flatMap(own);
const recounted = {
  feedback_comments: [oneOf('id', own('feedback_votes'), 'comment_id'), { upvotes: count, votes: count }],
  observations: [oneOf('id', own('helpfulness_votes'), 'observation_id'), { helpful_votes: count }],
  rating_statistics: [oneOf('station_id', own('ratings')), { rating_count: count, star_total: count }],
  prices: [
    (row) => facts.some((fact) => fact.station_id === row.station_id && fact.product === row.product),
    { backers: count, challengers: count },
  ],
};

const changesTo = (table, row) =>
  [changed[table], recounted[table]].filter((change) => change?.[0](row)).map(([, values]) => values);

test('the inventory passes the check with no warning', () => {
  expect(problems).toEqual([]);
});

test('one pass verifies every scope', () => {
  const scopes = ['account', 'identity', 'social', 'community', 'media', 'queue', 'exports'];
  expect(receipt).toMatchObject(scopes.map((name) => ({ name })));
});

describe('rows', () => {
  test.each(Object.entries(deleted))("the subject's rows in %s are gone, and only theirs", (table, isTheirs) => {
    expect(before[table].filter(isTheirs)).not.toHaveLength(0);
    expect(after[table]).not.toHaveLength(0);
    expect(after[table]).toEqual(before[table].filter((row) => !isTheirs(row)));
  });

  test.each(Object.keys({ ...changed, ...recounted }))(
    '%s keeps every row, and changes only what it should',
    (table) => {
      expect(before[table].flatMap((row) => changesTo(table, row))).not.toHaveLength(0);
      expect(after[table]).toHaveLength(before[table].length);
      for (const row of before[table])
        expect(after[table]).toContainEqual(Object.assign({}, row, ...changesTo(table, row)));
    },
  );

  test.each(Object.entries(retained))("the subject's rows in %s are retained", (table, isTheirs) => {
    expect(before[table].filter(isTheirs)).not.toHaveLength(0);
    expect(after[table].filter(isTheirs)).toHaveLength(before[table].filter(isTheirs).length);
  });

  test('every other table is exactly as it was', () => {
    const others = Object.keys(before).filter((table) => !(table in { ...deleted, ...changed, ...recounted }));
    expect(others).toContain('account_binding_audit');
    for (const table of others) expect(after[table]).toEqual(before[table]);
  });
});

test('every tally is right, and each kind has moved', async () => {
  expect(await database.query(wrongTallies)).toEqual([{ wrong: 0 }]);
  for (const [table, [, columns]] of Object.entries(recounted)) {
    for (const column of Object.keys(columns)) {
      const total = (rows) => rows[table].reduce((sum, row) => sum + row[column], 0);
      expect(total(after)).toBeLessThan(total(before));
    }
  }
});

test("other people's replies and votes stay on the tombstones", async () => {
  const [found] = await database.query(`
    SELECT (SELECT count(*)::int FROM feedback_replies r JOIN feedback_comments c ON c.id = r.comment_id
            WHERE c.tombstoned AND r.body IS NOT NULL) AS replies,
           (SELECT sum(votes)::int FROM feedback_comments WHERE tombstoned) AS votes`);
  // The subject's three comments had twelve votes, three of them from their own devices.
  expect(found).toEqual({ replies: 1, votes: 9 });
});

test('anonymous references cannot be tied to each other', () => {
  const references = [...after.observations, ...after.confirmations, ...after.disputes]
    .map((row) => row.contributor_id)
    .filter((id) => id.startsWith('anon-'));
  expect(new Set(references).size).toBe(facts.length);
});

test("the subject's files are gone, and no others", () => {
  const theirs = [
    photos.filter((row) => row.storage_key).map((row) => `final/${row.storage_key}`),
    photos.map((row) => `quarantine/${row.id}/part-1.svg`),
    before.evidence_copies.filter(ofPhotos).map((row) => `copies/${row.storage_key}`),
    own('training_derivatives').map((row) => `training/${row.storage_key}`),
    before.export_ledger.filter(ofAccount).map((row) => `exports/${row.archive_key}`),
  ];
  for (const kind of theirs) expect(filesBefore.filter((file) => kind.includes(file))).not.toHaveLength(0);
  expect(community.files()).toEqual(filesBefore.filter((file) => !theirs.flat().includes(file)));
});

test('the alias is nowhere, and contributor IDs are only where the inventory keeps them', () => {
  const tablesWith = (value) => Object.keys(after).filter((table) => JSON.stringify(after[table]).includes(value));
  expect(bindings).toHaveLength(3);
  expect(tablesWith(before.accounts.find(({ id }) => id === account).alias)).toEqual([]);
  expect(new Set(bindings.flatMap((row) => tablesWith(row.contributor_id)))).toEqual(
    new Set(['training_consents', 'trust.duplicate_signal_hashes']),
  );
});

test('signing up again with the same alias and address makes a new account', async () => {
  const [{ account_id: id }] = await database.query(
    `WITH fresh AS (INSERT INTO accounts (alias) VALUES ($1) RETURNING id)
     INSERT INTO account_addresses (account_id, address, verified) SELECT id, $2, true FROM fresh RETURNING account_id`,
    [before.accounts.find((row) => row.id === account).alias, address],
  );
  expect(Number(id)).toBe(before.accounts.length + 1);
});
