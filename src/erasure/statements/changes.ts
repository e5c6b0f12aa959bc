import type { Recompute, Rule } from '../../inventory/model.ts';
import {
  columnOf,
  overlap,
  primaryKeyOf,
  relation,
  type ForeignKey,
  type Table,
} from '../../stores/postgres/catalog.ts';
import { always, and, identifier, join, never, or, raw, sql, unless, type Sql } from '../../stores/postgres/sql.ts';
import { addressesOf, among, type Rows } from '../../stores/postgres/rows.ts';
import type { Effect } from '../plan/effects.ts';
import { writes, type Operation } from '../plan/operations.ts';
import { setList } from './assignments.ts';
import type { Frame } from './frame.ts';
import { anyRule, joinsParent, matched, seenFrom, someParent, storedRows } from './matching.ts';
import { newValue } from './new-values.ts';
import { pending } from './pending.ts';

function targetOf({ rule: { table } }: Operation, { partition }: Frame): Sql {
  return partition ? sql`${relation(partition)} as ${identifier(table.name)}` : relation(table);
}

export function change(operation: Operation, frame: Frame, condition: Sql): Sql {
  const table = targetOf(operation, frame);
  if (operation.kind === 'delete') return sql`delete from ${table} where ${condition}`;
  return sql`update ${table} set ${setList(operation, frame)} where ${condition}`;
}

/** A row that a revocation changes is counted by the later operation that changes or deletes it again. */
export function countedLater(operation: Operation, frame: Frame): Sql {
  if (operation.kind !== 'update' || !operation.early) return never;
  const { table } = operation.rule;
  const later = frame.plan.operations.filter((other) => !other.early && writes(other) && other.rule.table === table);
  return or(...later.filter(({ rule }) => rule.action !== 'retain').map((other) => pending(other, frame)));
}

/** Several changes as one statement, so that foreign keys are tested after all. Yields [changed, counted] for each. */
export function changeTogether(changes: readonly { statement: Sql; uncounted: Sql }[]): Sql {
  const parts = changes.map(
    ({ statement, uncounted }, at) =>
      sql`${identifier(`quietus_${at}`)} as (${statement} returning ${unless(uncounted)} as counted)`,
  );
  const counts = changes.map(
    (_, at) => sql`(select array[count(*), count(*) filter (where counted)] from ${identifier(`quietus_${at}`)})`,
  );
  return sql`with ${join(parts)} select array[${join(counts)}]::float8[]`;
}

/** For each partition of the rows that `reading` gives, their addresses and each effect's distinct tuples. */
function readEffects(
  { rule: own }: Operation,
  frame: Frame,
  effects: readonly Effect[],
  reading: (columns: Sql) => Sql,
): Sql {
  const tuples = effects.map(({ rule, columns }, at) => {
    const tuple = sql`json_build_array(${join(columns.map(({ name }) => sql`${columnOf(own.table, name)}::text`))})::text collate "C"`;
    return sql`, case when ${rule === own ? always : matched(rule, frame)} then ${tuple} end as ${identifier(`effect_${at}`)}`;
  });
  const lists = effects.map((_, at) => sql`string_agg(distinct ${identifier(`effect_${at}`)}, ',')`);
  return sql`
    with quietus_read as (${reading(sql`tableoid, ctid ${join(tuples, '')}`)})
    ${addressesOf(own.table, raw('quietus_read'), sql`, to_json(array[${join(lists)}]::text[]) as tuples`)}`;
}

export function lockAndRead(
  operation: Operation,
  frame: Frame,
  condition: Sql,
  effects: readonly Effect[],
  strongly: boolean,
): Sql {
  const locked = sql`from ${targetOf(operation, frame)} where ${condition} for ${raw(strongly ? 'update' : 'no key update')}`;
  return readEffects(operation, frame, effects, (columns) => sql`select ${columns} ${locked}`);
}

export function deleteAndRead(operation: Operation, frame: Frame, condition: Sql, effects: readonly Effect[]): Sql {
  const deletion = change(operation, frame, condition);
  return readEffects(operation, frame, effects, (columns) => sql`${deletion} returning ${columns}`);
}

/** A foreign key holds for one table and its partitions, not for tables that inherit from it. */
const holder = ({ table }: ForeignKey): Sql => sql`${raw(table.kind === 'table' ? 'only ' : '')}${relation(table)}`;

const pairs = (key: ForeignKey, own: (name: string) => Sql, theirs: (name: string) => Sql): Sql =>
  and(...key.columns.map((name, at) => sql`${own(name)} = ${theirs(key.targetColumns[at]!)}`));

function refersToRows(key: ForeignKey, source: Table, condition: Sql): Sql {
  const targets = sql`select ${join(key.targetColumns.map((name) => identifier(name)))} from ${relation(source)} where ${condition}`;
  const joined = pairs(
    key,
    (name) => columnOf(key.table, name),
    (name) => identifier('quietus_parent', name),
  );
  return someParent(targets, joined);
}

/** Whether a row of the key's table refers to a row that the rule matches. */
export const refersToDoomed = (key: ForeignKey, rule: Rule, frame: Frame): Sql =>
  refersToRows(key, rule.table, matched(rule, frame));

/** Whether the key would carry the change of the locked rows on to a row that is not meant to change. */
export function wouldSpread(
  key: ForeignKey,
  operation: Operation,
  frame: Frame,
  locked: ReadonlyMap<Operation, Rows>,
): Sql {
  const { table } = operation.rule;
  const source = key.target.descendants.includes(table) ? table : key.target;
  const refers = refersToRows(key, source, among(source, locked.get(operation)!));
  const going = [...locked]
    .filter(([{ rule }]) => overlap(rule.table, key.table))
    .map(([, rows]) => among(key.table, rows));
  const meant =
    operation.kind === 'delete' ? or(...going) : anyRule(key.table, frame.plan.rules, (rule) => matched(rule, frame));
  return sql`exists (with quietus_rows as materialized (select from ${holder(key)} where ${and(refers, unless(meant))}) table quietus_rows)`;
}

/** Whether another row refers to this one through one of the keys. */
export function isReferred(table: Table, keys: readonly ForeignKey[]): Sql {
  const referring = (name: string): Sql => identifier('quietus_referring', name);
  return or(
    ...keys
      .filter(({ target }) => overlap(target, table))
      .map((key) => {
        const own = (name: string): Sql => columnOf(key.target, name);
        const other = sql`(${referring('tableoid')}, ${referring('ctid')}) <> (${own('tableoid')}, ${own('ctid')})`;
        return seenFrom(
          table,
          key.target,
          sql`exists (select from ${holder(key)} quietus_referring where ${and(pairs(key, referring, own), other)})`,
        );
      }),
  );
}

/** The lock and the recount are two statements, so that the recount sees whatever the lock waited for. */
export function recomputation(recompute: Recompute, tuples: string): { lock: Sql; update(locked: Rows): Sql } {
  const { table, links, assignments } = recompute;
  const reached = someParent(storedRows(recompute, tuples), joinsParent(table, links));
  const key = primaryKeyOf(table);
  const order = (key.length > 0 ? key : ['tableoid', 'ctid']).map((name) => columnOf(table, name));
  const values = assignments.map(
    (assignment) => sql`${identifier(assignment.column.name)} = ${newValue(table, assignment)}`,
  );
  return {
    lock: addressesOf(
      table,
      sql`(select tableoid, ctid from ${relation(table)} where ${reached} order by ${join(order)} for no key update) locked`,
    ),
    update: (locked) =>
      sql`update ${relation(table)} set ${join(values)} where ${table.descendants.length > 0 ? reached : among(table, locked)}`,
  };
}
