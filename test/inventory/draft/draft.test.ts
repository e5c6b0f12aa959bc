import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { acceptSuggestions } from '../../../scripts/harness/suggestions.ts';
import { checkInventory } from '../../../src/erasure/check.ts';
import { scopeRules } from '../../../src/inventory/declared.ts';
import { examineInventory } from '../../../src/inventory/parse.ts';
import { allRows, draft } from '../../support/drafts.ts';
import { execute, openRun, siteOf } from '../../support/engine.ts';
import { createDatabase } from '../../support/postgres.ts';

async function drafted(schema: string, wish = {}) {
  const database = await createDatabase();
  await database.query(schema);
  const source = await draft(database.url, wish);
  const { inventory } = examineInventory(source);
  return {
    database,
    source,
    inventory,
    rules: scopeRules(inventory).map(({ table, entry }) => ({ ...entry, table })),
    async acceptAndErase(key: string) {
      const site = siteOf(acceptSuggestions(source), { APP_DATABASE_URL: database.url });
      expect((await checkInventory(site)).filter(({ severity }) => severity === 'error')).toEqual([]);
      await execute(await openRun(site, key));
      return allRows(database);
    },
  };
}

const tablesWith = (name: string, rows: string[]) =>
  rows.filter((row) => row.toLowerCase().includes(name)).map((row) => row.split(' (')[0]);

describe.each([
  { style: 'rails', key: '1', decided: ['sessions', 'memberships'], asked: ['active_storage_blobs'] },
  { style: 'django', key: '1', decided: ['authtoken_token'], asked: [] },
  { style: 'prisma', key: 'c1', decided: ['Session'], asked: ['"VerificationToken"'] },
  { style: 'supabase', key: '00000000-0000-4000-8000-000000000001', decided: [], asked: [] },
])('a schema in the style of $style', ({ style, key, decided, asked }) => {
  test("the suggestions erase Ada, except where the draft asks for a match, and spare all of Bob's rows", async () => {
    const app = await drafted(readFileSync(new URL(`schemas/${style}.sql`, import.meta.url), 'utf8'));
    expect(app.rules.filter(({ action }) => action !== 'undecided').map(({ table }) => table)).toEqual(decided);
    const before = await allRows(app.database);
    const after = await app.acceptAndErase(key);
    expect(tablesWith('ada', after)).toEqual(asked);
    expect(tablesWith('bob', after)).toEqual(tablesWith('bob', before));
    for (const table of asked) expect(app.inventory.ignore ?? {}).not.toHaveProperty([table.replaceAll('"', '')]);
  });
});

const users = 'create table users (id int primary key, email text, created_at date);';

test("no rule is decided where the rows may be other people's, even if they cascade from the subject", async () => {
  const owned = 'id int primary key, user_id int not null references users on delete cascade';
  const { rules } = await drafted(`${users}
    create table bookmarks (${owned});
    create table patients (${owned});
    create table referrals (${owned}, first_name text);
    create table teams (${owned});
    create table transfers (${owned}, payee_id int references users);
    create table boards (${owned});
    create table cards (id int primary key, board_id int references boards on delete cascade);
    create table seats (id int primary key, granted_by int not null references users on delete cascade);
    create table impersonation_sessions (${owned}, admin_id int references users);
    create table hints (id int primary key, user_id int);`);
  expect(rules.filter(({ action }) => action !== 'undecided').map(({ table }) => table)).toEqual(['bookmarks']);
});

test('rows that the subject only acted on stay', async () => {
  const app = await drafted(`${users}
    create table bans (moderator_user_id int not null references users, reason text);
    create table grants (issued_by_user_id int not null references users, reason text);
    insert into users values (1, 'a@mail.example'); insert into bans values (1, 'spam'); insert into grants values (1, 'asked');`);
  expect(await app.acceptAndErase('1')).toEqual(['bans (1,spam)', 'grants (1,asked)', 'users (1,,)']);
});

test('an address row that someone else uses is spared, and one that is theirs alone is blanked', async () => {
  const app = await drafted(`
    create table address (address_id int primary key, address text not null, phone text not null);
    create table customer (customer_id int primary key, email text, address_id int not null references address);
    create table staff (staff_id int primary key, email text, address_id int not null references address);
    create table payment (customer_id int not null references customer, amount int);
    insert into address values (1, 'Shared Street', '1'), (2, 'Own Street', '2');
    insert into customer values (1, 'a@mail.example', 1), (2, 'b@mail.example', 2);
    insert into staff values (1, 's@mail.example', 1);`);
  await app.acceptAndErase('1');
  expect(await app.acceptAndErase('2')).toEqual([
    'address (1,"Shared Street",1)',
    'address (2,erased,erased)',
    'customer (1,,1)',
    'customer (2,,2)',
    'staff (1,s@mail.example,1)',
  ]);
});

test('a phone number leads to rows that hold it under any usual name, though it is not unique', async () => {
  const app = await drafted(`
    create table users (id int primary key, "phoneNumber" text);
    create table texts (id int primary key, to_mobile text not null, payload jsonb);
    create table calls (id int primary key, payload jsonb);
    insert into users values (1, '+1555'), (2, '+1666');
    insert into texts values (1, '+1555'), (2, '+1666');
    insert into calls values (1, '{"caller": {"msisdn": "+1555"}}'), (2, '{"caller": {"msisdn": "+1666"}}');`);
  expect(await app.acceptAndErase('1')).toEqual([
    expect.stringMatching(/^calls \(2,/),
    'texts (2,+1666,)',
    'users (2,+1666)',
  ]);
});

test('a phone number that can lead nowhere is no identifier, so that a household can share it', async () => {
  const app = await drafted(`
    create table users (id int primary key, phone text);
    create table suppliers (id int primary key, phone text);
    insert into users values (1, '+1555'), (2, '+1555');`);
  expect(await app.acceptAndErase('1')).toEqual(['users (2,+1555)']);
});

test.each(['tel', 'cell', 'whatsapp', 'to_number', 'mail_to', 'login'])(
  'a %s column is blanked in a row that stays',
  async (name) => {
    const app = await drafted(`
    create table users (id int primary key);
    create table invoices (id int primary key, user_id int references users, ${name} text, total int);
    insert into users values (1), (2);
    insert into invoices values (1, 1, '+1555', 10), (2, 2, '+1666', 20);`);
    const rows = await app.acceptAndErase('1');
    expect(rows.filter((row) => row.startsWith('invoices'))).toEqual(['invoices (1,1,,10)', 'invoices (2,2,+1666,20)']);
  },
);

test.each(['next_of_kin', 'doctor', 'work', 'billing', 'unconfirmed'])(
  "a %s address or number is no identifier, so another account's rows stay",
  async (whose) => {
    const app = await drafted(`
      create table users (id int primary key, ${whose}_email text, ${whose}_phone text, email text, phone text, mobile text);
      create table sent (id int primary key, email text, phone text);
      insert into users values (1, 'b@mail.example', '+2', 'a@mail.example', '+2', '+1'), (2, null, null, 'b@mail.example', null, '+2');
      insert into sent values (1, 'a@mail.example', null), (2, null, '+1'), (3, 'b@mail.example', null), (4, null, '+2');`);
    expect(Object.keys(app.inventory.identifiers)).toEqual(['email', 'mobile']);
    const rows = await app.acceptAndErase('1');
    expect(rows).toEqual(['sent (3,b@mail.example,)', 'sent (4,,+2)', 'users (2,,,b@mail.example,,+2)']);
  },
);

test("a prefix that the table's key has too does not make an address someone else's", async () => {
  const app = await drafted('create table customer (c_id int primary key, c_email_address text, "primaryEmail2" text)');
  expect(Object.values(app.inventory.identifiers).map(({ column }) => column)).toEqual([
    'c_email_address',
    'primaryEmail2',
  ]);
});

test('a flag holds no number, and rows that others need get a warning or no suggestion', async () => {
  const app = await drafted(`
    create table users (id int primary key, mobile text unique);
    create table page_views (is_mobile boolean);
    create table calls (from_number text, to_number text);
    create table households (home_phone text);
    create table sms_optouts (msisdn text);`);
  expect(app.rules.filter(({ table, match }) => table === 'page_views' && match)).toEqual([]);
  const comments = app.source.replaceAll(/\n *# /g, ' ');
  expect(comments).toContain('may also be the record of whoever is in to_number');
  expect(comments).toMatch(/home_phone may hold[^\n]*another kind of party/);
  expect(comments).not.toMatch(/(home_phone|msisdn) may hold[^\n]*Suggested/);
});

test('a polymorphic type is matched as the rows spell it, and not by a namesake', async () => {
  const app = await drafted(
    String.raw`${users}
    create table admin_users (id int primary key);
    create table tags (id int primary key, "ownerType" text not null, "ownerId" int not null);
    insert into users values (1);
    insert into tags values (1, 'App\Models\User', 1), (2, 'Admin::User', 1), (3, 'it''s', 1);`,
    { subject: 'users' },
  );
  expect(await app.acceptAndErase('1')).toEqual(['tags (2,Admin::User,1)', "tags (3,it's,1)"]);
});

test("an address that may be someone else's is not taken for an identifier", async () => {
  const { inventory } = await drafted(
    'create table users (id int primary key, unconfirmed_email text, inviter_email text, email text, backup_email text)',
  );
  expect(Object.values(inventory.identifiers).map(({ column }) => column)).toEqual(['email', 'backup_email']);
});

test("a unique handle that may be someone else's is not taken for an identifier", async () => {
  const { inventory } = await drafted(
    'create table users (id int primary key, unconfirmed_login text unique, partner_login text unique, login text unique)',
  );
  expect(Object.keys(inventory.identifiers)).toEqual(['login']);
});

test('names that mean something in YAML or SQL stay names', async () => {
  const app = await drafted(`${users}
    create schema "a: b";
    create table "a: b"."no
      - table" (user_id int references users, "null" text, "{x}" text);
    create table "true" (id int primary key, "1" int, approved_by int references users);
    create table "it's ""odd""" (id int);
    insert into users values (1); insert into "true" values (1, 1, 1);`);
  expect(await app.acceptAndErase('1')).toEqual(['"true" (1,1,)']);
});

test('cycles and a dense schema give a draft of bounded size that accounts for every table', async () => {
  const names = Array.from({ length: 14 }, (_, n) => `t${n}`);
  const columns = names.map((name) => `${name}_id int`).join();
  const keys = names.flatMap((from) =>
    names.map((to) => `alter table ${from} add foreign key (${to}_id) references ${to};`),
  );
  const tables = names.map((name) => `create table ${name} (id int primary key, ${columns});`);
  const { rules } = await drafted(
    `${users} ${tables.join('')} ${keys.join('')} alter table t0 add user_id int not null references users`,
  );
  expect(new Set(rules.map(({ table }) => table))).toEqual(new Set(['users', ...names]));
  expect(rules.length).toBeLessThan(3 * keys.length + 5);
});

test.each([
  ['a copy of it', 'create table old_users as table users'],
  ['a copy with a key', 'create table old_users (like users including all)'],
  [
    'the tenants',
    `alter table users add password_digest text;
     create table accounts (id int primary key, billing_email text); create table projects (account_id int references accounts)`,
  ],
])('the table of people is guessed, and not %s', async (_, more) => {
  expect((await drafted(users + more)).inventory.subject.table).toBe('users');
});

test.each([
  ['create table shelves (id int)', {}, 'No table looks like one of accounts'],
  [users, { subject: 'Users' }, 'Did you mean users?'],
  [users, { key: 'di' }, 'Did you mean id?'],
  ['create table users (a int, b int, primary key (a, b))', {}, 'Name a unique one with --key'],
  [`${users} create view members as table users`, { subject: 'members' }, 'members is a view'],
])('a subject that cannot be found is refused with the remedy (%#)', async (schema, wish, remedy) => {
  await expect(drafted(schema, wish)).rejects.toThrow(remedy);
});

test("an address in a table on which other subjects' rows depend is not drafted for deletion", async () => {
  const app = await drafted(`
    create table patients (id int primary key, email text);
    create table doctors (id int primary key, email text);
    create table visits (id int primary key, patient_id int not null references patients, doctor_id int not null references doctors);
    insert into patients values (1, 'ada@clinic.example'), (2, 'bob@clinic.example');
    insert into doctors values (1, 'ada@clinic.example');
    insert into visits values (1, 1, 1), (2, 2, 1)`);
  expect(app.source).toMatch(/another kind of party/);
  expect(await app.acceptAndErase('1')).toContain('visits (2,2,1)');
});
