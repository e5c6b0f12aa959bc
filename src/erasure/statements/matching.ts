import { rewritesAny } from '../../inventory/checks/references.ts';
import { readsOtherRows, type Link, type Rule, type Selection } from '../../inventory/model.ts';
import { columnOf, isUnique, overlap, relation, type Column, type Table } from '../../stores/postgres/catalog.ts';
import {
  always,
  and,
  identifier,
  join,
  never,
  or,
  parameter,
  raw,
  sql,
  unless,
  type Sql,
} from '../../stores/postgres/sql.ts';
import { keyColumnsOf, keysNameOf } from '../plan/effects.ts';
import { findingColumns, parentColumnsOf } from '../plan/operations.ts';
import { bound, type Frame, type Values } from './frame.ts';
import { isMarked } from './marks.ts';
import { differs } from './new-values.ts';
import { holdsAny, refersTo } from './targets.ts';

export const parentKey = ({ name }: Column): Sql => identifier('quietus_parent', name);

/** Whether the row holds the values that each of its `match` entries names. */
export function holdsValues({ table, matches }: Selection, values: Values): Sql {
  return and(
    ...matches.map((match) =>
      holdsAny(match, columnOf(table, match.column.name), match.kind, values.get(match.identifier) ?? []),
    ),
  );
}

/** Rows made from JSON tuples of text, with the columns of `keyColumnsOf`. */
export function storedRows(holder: Pick<Rule, 'links'>, tuples: string): Sql {
  const columns = keyColumnsOf(holder).map(
    ({ name, type }, at) => [name, sql`(tuple ->> ${raw(`${at}`)})::${raw(type)} as ${identifier(name)}`] as const,
  );
  return sql`select ${join([...new Map(columns).values()])} from jsonb_array_elements(${parameter(tuples, 'jsonb')}) tuple`;
}

export function joinsParent(table: Table, links: readonly Link[]): Sql {
  return and(...links.map((link) => refersTo(link, columnOf(table, link.column.name), parentKey(link.parentColumn))));
}

/** Whether some row of `parents` satisfies the condition, which names its columns through `parentKey`. */
export const someParent = (parents: Sql, condition: Sql): Sql =>
  parents === never ? never : sql`exists (select from (${parents}) quietus_parent where ${condition})`;

/** Whether a row that the rule once unlinked has an owner again. */
export function isRelinked(rule: Rule): Sql {
  const unlinked = rule.assignments.filter(
    ({ column, value }) => value.kind !== 'without' && findingColumns(rule).includes(column.name),
  );
  return or(...unlinked.map((assignment) => differs(rule.table, assignment)));
}

/** A stored key that has passed to a new row is that row's, and its children are no longer the subject's. */
function orphanedKeys(child: Rule, parent: Rule, tuples: string): Sql {
  const [rows, names] = [storedRows(child, tuples), parentColumnsOf(child)];
  const isGone = parent.action === 'delete' || rewritesAny(parent, names);
  const isAnothers = isGone ? always : isRelinked(parent);
  if (!isUnique(parent.table, names) || isAnothers === never) return rows;
  const same = and(
    ...names.map((name) => sql`${columnOf(parent.table, name)} = ${identifier('quietus_stored', name)}`),
  );
  return sql`select * from (${rows}) quietus_stored where not exists (select from ${relation(parent.table)} where ${and(same, isAnothers)})`;
}

export function parentsOf(child: Rule, frame: Frame, within: readonly Rule[] = []): Sql {
  const { parent } = child;
  if (!parent) return never;
  if (frame.page && keysNameOf(frame.page.child) === keysNameOf(child))
    return orphanedKeys(child, parent, frame.page.tuples);
  const condition = matched(parent, frame, within);
  const columns = [...new Set(parentColumnsOf(child))].map((name) => columnOf(parent.table, name));
  return condition === never ? never : sql`select ${join(columns)} from ${relation(parent.table)} where ${condition}`;
}

/** Whether the erasure could change the answer of the rule's `where`, which is then decided once. */
export const isDecided = ({ where, action }: Rule): boolean =>
  readsOtherRows(where) && action !== 'block' && action !== 'refresh';

export const isNarrowed = ({ matches, links }: Rule): boolean => matches.length + links.length > 0;

/** Whether the rule knows its rows by their marks alone, and leaves their keys free for others. */
export const freesKeys = (rule: Rule): boolean => isDecided(rule) && !isNarrowed(rule) && rule.action === 'delete';

export function passesWhere(rule: Rule, frame: Frame): Sql {
  if (!rule.where) return always;
  const now = bound(rule.where, frame.values);
  if (!frame.marks || !isDecided(rule)) return now;
  const chosen = isMarked(frame, { kind: 'chosen', rule });
  // Without a match, marking the rows that failed would mark everyone's.
  if (!isNarrowed(rule))
    return or(
      chosen,
      freesKeys(rule) ? isMarked(frame, { kind: 'taken', rule }) : never,
      frame.reading === 'late' ? now : never,
    );
  return sql`case when ${chosen} then true when ${isMarked(frame, { kind: 'passed', rule })} then false else ${now} end`;
}

/** The rows that the rule's `match`, or its age, names. `within` holds the delete rules whose conditions are being built. */
export function inReach(rule: Rule, frame: Frame, within: readonly Rule[] = []): Sql {
  const linked = rule.parent ? someParent(parentsOf(rule, frame, within), joinsParent(rule.table, rule.links)) : always;
  return and(holdsValues(rule, frame.values), linked, isDue(rule, frame));
}

/** A condition written for one table, as a condition on another that shares rows with it. */
export function seenFrom(table: Table, source: Table, condition: Sql): Sql {
  if (table === source || condition === never) return condition;
  return sql`exists (select from (select tableoid, ctid from ${relation(source)} where ${condition}) quietus_same
    where quietus_same.tableoid = ${columnOf(table, 'tableoid')} and quietus_same.ctid = ${columnOf(table, 'ctid')})`;
}

export function anyRule(table: Table, rules: readonly Rule[], conditionOf: (rule: Rule) => Sql): Sql {
  return or(
    ...rules.filter((rule) => overlap(rule.table, table)).map((rule) => seenFrom(table, rule.table, conditionOf(rule))),
  );
}

function retained(rule: Rule, frame: Frame, within: readonly Rule[]): Sql {
  if (rule.action !== 'delete' || within.includes(rule)) return never;
  const retaining = frame.plan.rules.filter(({ action }) => action === 'retain');
  return anyRule(rule.table, retaining, (other) =>
    or(
      matched(other, frame, [...within, rule]),
      frame.plan.pinned.has(other) ? isMarked(frame, { kind: 'retained', rule: other }) : never,
    ),
  );
}

/** The rows that any rule matches for someone on hold. */
export function heldRows(table: Table, { plan, held }: Frame): Sql {
  if (!held?.size) return never;
  const theirs: Frame = { plan: { ...plan, rules: [] }, values: held };
  return anyRule(table, plan.model.rules, (rule) => matched(rule, theirs));
}

/** A sweep passes over a held row, and over a parent that could not go without it. */
function spared(rule: Rule, frame: Frame): Sql {
  const children = frame.plan.rules
    .filter(({ parent }) => parent === rule)
    .map((child) => {
      const condition = spared(child, frame);
      const joined = child.links.map((link) =>
        refersTo(link, identifier('quietus_child', link.column.name), columnOf(rule.table, link.parentColumn.name)),
      );
      const rows = sql`select * from ${relation(child.table)} where ${condition}`;
      return condition === never ? never : sql`exists (select from (${rows}) quietus_child where ${and(...joined)})`;
    });
  return or(heldRows(rule.table, frame), ...children);
}

function isDue(rule: Rule, frame: Frame): Sql {
  if (!rule.age) return always;
  if (!frame.dueBy) return never;
  const [after, dueBy, maxAge] = [
    bound(rule.age.after),
    parameter(frame.dueBy, 'timestamptz'),
    parameter(rule.age.maxAge, 'interval'),
  ];
  // Months differ in length, so only the second comparison is exact. The first lets an index serve.
  const old = sql`${after} <= ${dueBy} - ${maxAge} + interval '4 days' and ${after} + ${maxAge} <= ${dueBy}`;
  const changes =
    rule.action === 'delete'
      ? always
      : or(...rule.assignments.map((assignment) => differs(rule.table, assignment, frame.values)));
  return and(
    /month|year/.test(rule.age.maxAge) ? old : sql`${after} <= ${dueBy} - ${maxAge}`,
    changes,
    unless(spared(rule, frame)),
  );
}

/** The rows that the rule is about, whether or not they are clean yet. */
export function matched(rule: Rule, frame: Frame, within: readonly Rule[] = []): Sql {
  return and(inReach(rule, frame, within), passesWhere(rule, frame), unless(retained(rule, frame, within)));
}
