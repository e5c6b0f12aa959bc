import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { checkInventory } from '../../src/erasure/check.ts';
import { execute, openRun, residueAtFence, rowsIn, siteOf } from '../support/engine.ts';
import { createDatabase } from '../support/postgres.ts';
import { inventoryOf, keyOf, schemaOf, worlds, type Row, type Rule, type World } from '../support/worlds.ts';

const flat = (rules: Rule[]): Rule[] => rules.flatMap((rule) => [rule, ...flat(rule.children)]);

const foreignKeys = ({ tables }: World) =>
  tables
    .flatMap(({ references }, table) => references.map((reference, column) => ({ ...reference, table, column })))
    .filter(({ onDelete }) => onDelete);

/** Every match is decided on the rows as they were, with no order and no SQL. */
function matchesIn(world: World, rules: Rule[], ids: number[], retained: Set<Row>): [Rule, Row][] {
  return rules.flatMap((rule) => {
    const rows = world.tables[rule.table].rows
      .filter((row) => ids.includes(rule.column === null ? row.id : row.refs[rule.column]!))
      .filter((row) => !rule.where || row.flag === (rule.where === 'flag'))
      .filter((row) => rule.action !== 'delete' || !retained.has(row));
    return [
      ...rows.map((row): [Rule, Row] => [rule, row]),
      ...matchesIn(
        world,
        rule.children,
        rows.map(({ id }) => id),
        retained,
      ),
    ];
  });
}

function model(world: World) {
  const rowsUnder = (matches, wanted) =>
    new Set<Row>(matches.filter(([{ action }]) => action === wanted).map(([, row]) => row));
  const matches = matchesIn(
    world,
    world.rules,
    [1],
    rowsUnder(matchesIn(world, world.rules, [1], new Set()), 'retain'),
  );
  const deleted = rowsUnder(matches, 'delete');
  const after = world.tables.map(({ rows }) =>
    rows
      .filter((row) => !deleted.has(row))
      .map((row) => {
        const rules = matches.filter(([, other]) => other === row).map(([rule]) => rule);
        const refs = row.refs.map((ref, at) =>
          rules.some(({ action, column }) => action === 'unlink' && column === at) ? null : ref,
        );
        return { ...row, refs, note: rules.some(({ action }) => action === 'redact') ? null : row.note };
      }),
  );
  const rules = flat(world.rules);
  const unsafe = foreignKeys(world).some(
    ({ table, column, target, onDelete }) =>
      ['cascade', 'set null'].includes(onDelete!) &&
      rules.some((rule) => rule.table === target && rule.action === 'delete') &&
      !rules.some(
        (rule) => rule.table === table && rule.column === column && ['delete', 'unlink'].includes(rule.action),
      ),
  );
  const dangling = foreignKeys(world).some(({ table, column, target }) =>
    after[table].some(({ refs }) => refs[column] !== null && !after[target].some(({ id }) => id === refs[column])),
  );
  return { after, outcome: unsafe ? 'inventory_drift' : dangling ? 'constraint_violation' : 'erased' };
}

async function contents(database, { tables }: World): Promise<Row[][]> {
  const selects = tables.map((_, table) => `(select coalesce(json_agg(t order by id), '[]') from t${table} t)`);
  const [{ all }] = await database.query(`select json_build_array(${selects.join()}) as all`);
  const number = (key) => (key === null ? null : Number(String(key).at(-1)));
  return all.map((rows) =>
    rows.map(({ id, flag, note, ...refs }) => ({ id: number(id), flag, note, refs: Object.values(refs).map(number) })),
  );
}

const isSame = (a, b) => JSON.stringify([a?.flag, a?.note, a?.refs]) === JSON.stringify([b?.flag, b?.note, b?.refs]);

test('on random schemas the engine agrees with a model: it erases exactly what the rules match, or refuses', async () => {
  const database = await createDatabase();
  const outcomes = { erased: 0, constraint_violation: 0, inventory_drift: 0 };
  await fc.assert(
    fc.asyncProperty(worlds, async (world) => {
      await database.query(`drop schema public cascade; create schema public; ${schemaOf(world)}`);
      const site = siteOf(stringify(inventoryOf(world)), { APP_DATABASE_URL: database.url });
      const { after, outcome } = model(world);
      outcomes[outcome]++;
      const errors = (await checkInventory(site)).filter(({ severity }) => severity === 'error');
      expect(errors.length > 0).toBe(outcome === 'inventory_drift');
      const run = await openRun(site, keyOf(world.tables[0].keyType, 1));
      const result = await execute(run).catch((error) => error.blockers?.[0].code ?? Promise.reject(error));
      const actual = await contents(database, world);
      const find = (all, table, id) => all[table].find((row) => row.id === id);
      const due = world.tables.map(({ rows }, table) => rows.filter((row) => !isSame(row, find(after, table, row.id))));
      const bystanders = world.tables.map(({ rows }, table) =>
        rows.filter((row) => outcome === 'inventory_drift' || !due[table].includes(row)),
      );
      expect(bystanders.map((rows, table) => rows.map(({ id }) => find(actual, table, id)))).toEqual(bystanders);
      expect(Array.isArray(result) ? 'erased' : result).toBe(outcome);
      if (outcome === 'erased')
        await expectSettled(run, result, due.flat().length, () => contents(database, world), after);
      await site.stores.close();
    }),
    {
      seed: Number(process.env['PROPERTY_SEED'] ?? 20_270_105),
      numRuns: Number(process.env['PROPERTY_RUNS'] ?? 120),
      endOnFailure: true,
    },
  );
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(5);
}, 1_800_000);

const changedIn = (receipt) =>
  Object.values(
    rowsIn(receipt.map(({ rules }) => ({ rules: rules.filter(({ action }) => action !== 'retain') }))),
  ).reduce((a, b) => a + b, 0);

async function expectSettled(run, receipt, changed, read, after) {
  expect(await read()).toEqual(after);
  expect(changedIn(receipt)).toBe(changed);
  expect(await residueAtFence(run)).toEqual([]);
  expect(changedIn(await execute({ ...run, executionId: crypto.randomUUID() }))).toBe(0);
  expect(await read()).toEqual(after);
}
