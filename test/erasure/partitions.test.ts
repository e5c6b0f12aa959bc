import { expect, test } from '@jest/globals';
import { application, deletePerson, execute, openRun, rowsIn } from '../support/engine.ts';
import { createRole } from '../support/postgres.ts';

// More rows than one batch, so that they are found by their addresses.
const events = `
  create table events (person bigint, region text, score int default 1) partition by list (region);
  create table events_north partition of events for values in ('north');
  create table events_rest (score int default 1, region text, person bigint);
  alter table events attach partition events_rest default;
  insert into events select 7 + g % 2, (array['north', 'south', 'west'])[1 + g % 3] from generate_series(1, 6000) g;`;
const byRegion = 'select person, region, count(*) from events group by 1, 2';
const others = ['8 north 1000', '8 south 1000', '8 west 1000'];
const withRule = (rule: object, more = {}) => ({
  rules: [deletePerson, { table: 'events', match: { person: 'subject' }, ...rule }],
  ...more,
});

test('partitions whose columns stand in another order are changed by name', async () => {
  const app = await application(events, withRule({ action: 'unlink', set: { score: 0 } }));
  expect(rowsIn(await app.erase())).toEqual({ people: 1, events: 3000 });
  expect(await app.lines('select person, sum(score), count(*) from events group by 1')).toEqual([
    '- 0 3000',
    '8 3000 3000',
  ]);
});

test('a change of the partition key moves the rows, and counts each once', async () => {
  const app = await application(events, withRule({ action: 'unlink', set: { region: 'unknown' } }));
  expect(rowsIn(await app.erase())).toEqual({ people: 1, events: 3000 });
  expect(await app.lines(byRegion)).toEqual(['- unknown 3000', ...others]);
});

test('a condition may name the table with its schema', async () => {
  const app = await application(events, withRule({ action: 'delete', where: `public."events".region <> 'west'` }));
  await app.erase();
  expect(await app.lines(byRegion)).toEqual(['7 west 1000', ...others]);
});

test("the table's statement triggers see every deleted row", async () => {
  const app = await application(
    `${events} create table tally as select 0::bigint as gone;
     create function note() returns trigger language plpgsql as $$
       begin update tally set gone = gone + (select count(*) from old_rows); return null; end $$;
     create trigger note after delete on events referencing old table as old_rows execute function note();`,
    withRule({ action: 'delete' }, { ignore: { tally: 'A count' } }),
  );
  await app.erase();
  expect(await app.lines('table tally')).toEqual(['3000']);
});

test('grants on the table are enough, with none on its partitions', async () => {
  const app = await application(events, withRule({ action: 'delete' }));
  const role = await createRole();
  await app.sql(`grant select, update, delete on people, events to ${role.name};
    grant create on database ${app.database.name} to ${role.name}`);
  await execute(await openRun(app.reconnected({ APP_DATABASE_URL: role.urlOf(app.database.name) }), '7'));
  expect(await app.lines(byRegion)).toEqual(others);
});
