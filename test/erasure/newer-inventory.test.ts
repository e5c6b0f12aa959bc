import { expect, test } from '@jest/globals';
import { parseInventory } from '../../src/inventory/parse.ts';
import { application, blockersOf, deletePerson, execute, inventoryText } from '../support/engine.ts';

const mine = (table, action, more = {}) => ({ table, match: { person: 'subject' }, action, ...more });
const identifiers = { email: { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } } };
const byEmail = (table) => ({ table, match: { address: 'email' }, action: 'delete' });

/** The case's next execution, under another inventory. */
const under = (run, inventory: object) => ({
  ...run,
  inventory: parseInventory(inventoryText(inventory)),
  executionId: crypto.randomUUID(),
  earlier: [{ ...run, isVerified: run.wasVerified }],
});

/** What blocks the execution. Once staff exclude all of that, it must go through. */
async function lossesIn(run): Promise<string[]> {
  const { blockers = [] } = await execute(run).catch((error) => error);
  const concerns = blockers.flatMap((blocker) => blocker.concerns);
  expect(blockers.filter(({ code }) => code !== 'identifier_unavailable')).toEqual([]);
  const rulings = concerns.map((concern) => ({ ...concern, decision: 'exclude' }));
  expect(await blockersOf(execute({ ...run, rulings }))).toEqual([]);
  return concerns.map(({ identifier }) => identifier);
}

test('an identifier that was erased before the inventory asked for it is not reported clean', async () => {
  const app = await application(
    `create table mentions (address text); insert into mentions values ('seven@people.example')`,
    {
      rules: [deletePerson],
    },
  );
  const run = await app.open();
  expect(await blockersOf(execute(run))).toEqual(['inventory_drift']);
  expect(await lossesIn(under(run, { identifiers, rules: [deletePerson, byEmail('mentions')] }))).toEqual(['email']);
});

const photo = { objects: [{ store: 'media', key: 'photos/{id}' }] };
test.each([
  ['another column', mine('notes', 'unlink'), mine('notes', 'unlink', { set: { ip: null } }), ['notes (ip)']],
  ['their objects', mine('notes', 'unlink'), mine('notes', 'unlink', photo), ['notes (objects)']],
  ['their deletion', mine('notes', 'unlink'), mine('notes', 'delete'), ['notes (rows)']],
  ["deleted rows' objects", mine('notes', 'delete'), mine('notes', 'delete', photo), ['notes (objects)']],
  ['less', mine('notes', 'unlink', { set: { ip: null } }), mine('notes', 'unlink'), []],
  ['the same, with a list to keep', mine('notes', 'unlink'), mine('notes', 'unlink', { keep: ['ip'] }), []],
  ['more of rows that are still linked', mine('notes', 'retain', { basis: 'Law' }), mine('notes', 'delete'), []],
])('a newer inventory asks of erased rows: %s', async (_, older, newer, losses) => {
  const notes = `create table notes (id int primary key, person bigint, ip text); insert into notes values (1, 7, '::1')`;
  const app = await application(notes, { rules: [deletePerson, older] });
  const [withNotes, without] = [await app.open('7'), await app.open('8')];
  for (const run of [withNotes, without]) await execute(run);
  expect(await lossesIn(under(withNotes, { rules: [deletePerson, newer] }))).toEqual(losses);
  expect(await lossesIn(under(without, { rules: [deletePerson, newer] }))).toEqual([]);
});

test('a rule on an address, added after the verification, is not reported clean', async () => {
  const app = await application('create table mail (address text)', {
    identifiers,
    rules: [deletePerson, byEmail('mail')],
  });
  const run = await app.open();
  await execute(run);
  run.stored.length = 0;
  await app.sql(`create table letters (address text); insert into letters values ('seven@people.example')`);
  const next = under(run, { identifiers, rules: [deletePerson, byEmail('mail'), byEmail('letters')] });
  expect(await lossesIn(next)).toEqual(['letters (email)']);
});

test('a block rule that reads other rows still holds after a revocation has changed unrelated ones', async () => {
  const where = 'not exists (select from owners o where o.team = owners.team and o.person <> owners.person)';
  const app = await application(
    `create table logins (person bigint); insert into logins values (7);
     create table owners (team int, person bigint); insert into owners values (1, 7), (1, 8);
     update people set email = upper((select email from people where id = 7)) where id = 8`,
    {
      identifiers,
      rules: [
        deletePerson,
        mine('logins', 'delete', { revoke: true }),
        mine('owners', 'block', { where, basis: 'Hand the team over' }),
        mine('owners', 'delete'),
      ],
    },
  );
  const run = await app.open();
  expect([await blockersOf(execute(run)), await app.lines('table logins')]).toEqual([['shared_identifier'], []]);
  await app.sql('update people set email = null where id = 8; delete from owners where person = 8');
  expect([await blockersOf(execute(run)), await app.lines('table owners')]).toEqual([['precondition'], ['1 7']]);
});
