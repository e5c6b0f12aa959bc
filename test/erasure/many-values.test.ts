import { expect, test } from '@jest/globals';
import { application, deletePerson } from '../support/engine.ts';

const documents = [
  '1',
  '"1"',
  '1.0',
  '[5, 1]',
  '["1"]',
  '"a\\\\\\"b"',
  '"01"',
  '[[1]]',
  '{"x": 1}',
  'true',
  'null',
  '[]',
  '0',
];

test.each([3, 1000])('JSON and arrays match the same rows with %i values', async (count) => {
  const app = await application(
    `create table tokens (person bigint, token text);
     insert into tokens select 7, token from unnest(array['true', 'a\\"b']) token;
     insert into tokens select 7, n from generate_series(1, ${count}) n;
     create table events (id int, body jsonb);
     insert into events select n, jsonb_build_object('by', value)
     from jsonb_array_elements('[${documents.join()}]') with ordinality e (value, n);
     insert into events values (20, '{"other": 1}'), (21, null);
     create table groups (id int, numbers int[], names text[]);
     insert into groups values (1, '{0,2}', null), (2, '{0,null}', '{NULL,x}'), (3, '{}', array['a\\"b']), (4, null, '{}')`,
    {
      identifiers: { token: { kind: 'id', table: 'tokens', column: 'token', match: { person: 'subject' } } },
      rules: [
        deletePerson,
        { table: 'tokens', match: { person: 'subject' }, action: 'delete' },
        { table: 'events', match: { 'body.by': 'token' }, action: 'delete' },
        { table: 'groups', match: { numbers: 'token' }, action: 'delete' },
        { table: 'groups', match: { names: 'token' }, action: 'delete' },
      ],
    },
  );
  await app.erase();
  expect(await app.lines('select id from events')).toEqual(['10', '11', '12', '13', '20', '21', '7', '8', '9']);
  expect(await app.lines('select id from groups')).toEqual(['2', '4']);
});
