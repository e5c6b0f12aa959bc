import { expect, test } from '@jest/globals';
import { diffLines } from 'diff';
import { acceptSuggestions } from '../../../scripts/harness/suggestions.ts';
import { checkInventory } from '../../../src/erasure/check.ts';
import { scopeRules } from '../../../src/inventory/declared.ts';
import { examineInventory } from '../../../src/inventory/parse.ts';
import { draft, update } from '../../support/drafts.ts';
import { siteOf } from '../../support/engine.ts';
import { createDatabase } from '../../support/postgres.ts';

const migrated = await createDatabase();
await migrated.query(`
  create table users (id int primary key, email text, created_at date, phone text, theme int);
  create table posts (id int primary key, user_id int references users, edited_by int references users);
  create table countries (code text primary key);
  create table drafts (id int primary key, post_id int references posts on delete cascade);
  create table sessions (id int primary key, user_id int references users);
  create table currencies (code text primary key);`);

const block = `# Agreed with legal.
version: 1
subject:   {table: users, key: id, witness: [created_at]}  # spacing of our own
scopes:
    account:
        rules:
        # The row stays for support.
        -   table: users
            match: {id: subject}
            action: redact   # not delete!
            set:
                email: null  # the important one
            keep:
            - created_at

    content:
        rules:
        -   table: posts
            match: {user_id: subject}
            action: delete
        # More to come.
ignore:
    countries: >
        Reference data,
        from a standard
# The end.
`;

const flow = `version: 1
subject: { table: users, key: id, witness: [created_at] }
scopes:
  account:
    rules:
      - { table: users, match: { id: subject }, action: redact, set: { email: null }, keep: [created_at] } # stays
      - { table: posts, match: { user_id: subject }, action: delete }
ignore: { countries: Reference data }`;

const commentsOf = (source: string) => source.match(/#.*/g) ?? [];

test.each([
  ['blocks', block],
  ['blocks with CRLF', block.replaceAll('\n', '\r\n')],
  ['one-line rules', flow],
  [
    'JSON',
    JSON.stringify(
      examineInventory(flow).inventory,
      (key, value) => (/^(checksum|source)$/.test(key) ? undefined : value),
      2,
    ),
  ],
])('an inventory written in %s gains what a migration brought, once, and keeps its comments', async (_, before) => {
  const { source, changes } = await update(migrated.url, before);
  expect(changes.toSorted()).toEqual([
    'currencies: added to `ignore`.',
    'drafts: added a rule on post_id.',
    'posts: added a rule on edited_by.',
    'sessions: added a rule on user_id.',
    'users: added the column(s) phone, theme.',
  ]);
  expect(commentsOf(source).filter((line) => commentsOf(before).includes(line))).toEqual(commentsOf(before));
  expect(/(?<!\r)\n/.test(source)).toBe(!before.includes('\r'));
  const { rules } = examineInventory(source).inventory.scopes['account'];
  expect(rules[0]).toMatchObject({
    action: 'undecided',
    set: { email: null, phone: null },
    keep: ['created_at', 'theme'],
  });
  expect(await update(migrated.url, source)).toEqual({ source, changes: [] });
});

test('no line changes but the action that must be confirmed, and the answered file passes check', async () => {
  const { source } = await update(migrated.url, block);
  const removed = diffLines(block, source).filter((part) => part.removed);
  expect(removed.map(({ value }) => value.trim())).toEqual(['action: redact   # not delete!']);
  const site = siteOf(acceptSuggestions(source), { APP_DATABASE_URL: migrated.url });
  expect((await checkInventory(site)).filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('a rule that shares its columns through an anchor is left for a person to edit', async () => {
  const { source, changes } = await update(migrated.url, flow.replace('keep: [', 'keep: &kept ['));
  expect(changes).toContain('users: add phone, theme to `set` or `keep` by hand, since its rule is shared.');
  expect(source).toContain('action: redact, set: { email: null }, keep: &kept [created_at] }');
});

test.each([
  ['unanswered', (source) => source],
  ['answered', acceptSuggestions],
])("a new column is blanked in the subject's rows of an %s draft, and kept in other people's", async (_, answer) => {
  const database = await createDatabase();
  await database.query(`
    create table users (id int primary key, email text, invited_by int references users);
    create table orders (id int primary key, user_id int references users, packed_by int not null references users);`);
  const before = answer(await draft(database.url));
  await database.query('alter table users add phone text; alter table orders add phone text');
  const rules = scopeRules(examineInventory((await update(database.url, before)).source).inventory);
  const blanking = rules.filter(({ entry }) => entry.set?.['phone'] === null);
  expect(blanking.map(({ entry }) => entry.match)).toEqual([{ id: 'subject' }, { user_id: 'subject' }]);
  expect(rules.filter(({ entry }) => entry.keep.includes('phone'))).toHaveLength(2);
});

test('a second database is drafted once it is named under stores', async () => {
  const other = await createDatabase();
  await other.query('create table clicks (user_id int, at date)');
  const before = `${flow}\nstores: { stats: { type: postgres, env: STATS_URL } }`;
  const { source } = await update(migrated.url, before, { stats: other.url });
  expect(examineInventory(source).inventory.scopes['activity'].rules).toEqual([
    { table: 'clicks', store: 'stats', match: { user_id: 'subject' }, action: 'undecided' },
  ]);
});

test.each([
  ['with', 'email text'],
  ['without', 'name text'],
])('an inventory %s identifiers gains one when a new table may hold it, and only then', async (_, column) => {
  const database = await createDatabase();
  await database.query(`create table users (id int primary key, ${column})`);
  const before = acceptSuggestions(await draft(database.url));
  await database.query('alter table users add phone text unique, add login text unique; create table otp (phone text)');
  const { source, changes } = await update(database.url, before);
  expect(changes).toEqual(['users: added the identifier phone.', 'otp: added a rule on phone.']);
  const site = siteOf(acceptSuggestions(source), { APP_DATABASE_URL: database.url });
  expect((await checkInventory(site)).filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(await update(database.url, source)).toEqual({ source, changes: [] });
});
