import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse, stringify } from 'yaml';
import { checkInventory } from '../../src/erasure/check.ts';
import { inventorySchema } from '../../src/inventory/json-schema.ts';
import { packagePath } from '../../src/package-root.ts';
import { siteOf } from '../support/engine.ts';
import { createDatabase } from '../support/postgres.ts';
import { temporaryFolder } from '../support/run.ts';

const read = (path: string) => readFileSync(packagePath(path), 'utf8');
const page = read('docs/inventory.md');
const examples = [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, block]) => parse(block));
const whole = Object.assign({}, ...examples, { scopes: Object.assign({}, ...examples.map(({ scopes }) => scopes)) });

test("the reference's examples add up to an inventory that passes check", async () => {
  const database = await createDatabase();
  await database.query(`
    create table users (id int primary key, nick text not null unique, bio text, closed_at timestamptz, created_at date,
      nick_length int generated always as (length(nick)) stored);
    create table addresses (user_id int references users, address text, verified boolean);
    create table devices (user_id int references users, serial int);
    create table sessions (user_id int references users, expires_at timestamptz);
    create table subscriptions (user_id int references users, live boolean, provider_ref text);
    create table rooms (member_ids int[], state jsonb);
    create table jobs (args jsonb);
    create materialized view leaderboard as select nick from users;
    create table posts (id int primary key, user_id int references users, moderator_id int references users,
      likes int, ip inet, created_at timestamptz);
    create table likes (user_id int references users, post_id int references posts on delete cascade);
    create table invoices (user_id int references users, issued_at timestamptz);
    create table mail_log (recipient text);
    create table countries (code text);
    create schema reporting create table totals (n int);`);
  const env = { APP_DATABASE_URL: database.url, MEDIA_URL: pathToFileURL(temporaryFolder()).href };
  const problems = await checkInventory(siteOf(stringify(whole), env));
  expect(problems.map(({ message }) => message).filter((message) => !message.includes('no usable index'))).toEqual([
    'The store payments is unavailable: PAYMENTS_URL is not set.',
  ]);
});

test('the reference names every key of the format', () => {
  const keys = new Set<string>();
  JSON.stringify(inventorySchema(), (name, value) => {
    if (name === 'properties') for (const key of Object.keys(value)) keys.add(key);
    return value;
  });
  expect(keys.size).toBeGreaterThan(30);
  expect([...keys].filter((key) => !page.includes(`\`${key}\``) && !page.includes(`${key}:`))).toEqual([]);
});

test('an editor with the JSON Schema accepts the examples, and flags a wrong key or action at any depth', () => {
  const isValid = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('schema/inventory.schema.json')));
  const files = ['community', 'shop'].map((name) => read(`examples/${name}/inventory.yaml`));
  expect([whole, ...files.map((text) => parse(text))].map((data) => isValid(data))).toEqual([true, true, true]);
  const text = JSON.stringify(whole);
  const wrong = [
    text.replace('"witness"', '"witnesses"'),
    text.replace('"parent.id"},"action":"delete"', '"parent.id"},"action":"drop"'),
  ];
  expect(wrong.map((each) => isValid(JSON.parse(each)))).toEqual([false, false]);
});
