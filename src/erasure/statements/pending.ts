import { sourceColumnsOf } from '../../inventory/model.ts';
import { overlap, relation, type Table } from '../../stores/postgres/catalog.ts';
import { and, join, never, or, raw, sql, unless, type Sql } from '../../stores/postgres/sql.ts';
import { disturbs, findingColumns, yieldsTo, type Operation } from '../plan/operations.ts';
import type { Unit } from '../plan/plan.ts';
import { isDirty } from './assignments.ts';
import type { Frame } from './frame.ts';
import { holdsUnstored } from './identifiers.ts';
import { anyRule, heldRows, matched, seenFrom } from './matching.ts';
import { hasUnpurged } from './objects.ts';

/** The rows for which the operation still has something to do. A plan is clean when no operation has any. */
export function pending(operation: Operation, frame: Frame): Sql {
  const { kind, rule } = operation;
  if (kind === 'refresh') return rule.table.populated ? matched(rule, frame) : never;
  if (kind === 'delete') return matched(rule, frame);
  // A row that is still to be deleted is residue already.
  if (kind === 'purge')
    return frame.reading && rule.action === 'delete' ? never : and(matched(rule, frame), hasUnpurged(rule, frame));
  const deleting = frame.plan.operations.filter((other) => yieldsTo(operation, other)).map((other) => other.rule);
  const doomed = anyRule(rule.table, deleting, (other) => matched(other, frame));
  return and(matched(rule, frame), isDirty(operation, frame), unless(doomed));
}

/** The rows that must not change yet, because the change would lose a value or an object key that is not stored. */
function unready(unit: Unit, operation: Operation, frame: Frame): Sql {
  const { table } = operation.rule;
  const { model } = frame.plan;
  const purges = unit.after.flatMap(({ operations }) => operations).filter(({ kind }) => kind === 'purge');
  const unpurged = anyRule(
    table,
    purges.map(({ rule }) => rule),
    (rule) => and(matched(rule, frame), hasUnpurged(rule, frame)),
  );
  const sources = model.identifiers.filter(
    (source) =>
      overlap(source.table, table) && disturbs(operation, [...findingColumns(source), ...sourceColumnsOf(source)]),
  );
  const unstored = (frame.dueBy ? [] : sources).map((source) => {
    const stored = [frame.values, frame.setAside].flatMap((values) => values?.get(source.name) ?? []);
    return seenFrom(table, source.table, holdsUnstored(model, source, frame.values, stored));
  });
  return or(unpurged, ...unstored);
}

/** The pending rows that may be acted on now. */
export function actionable(unit: Unit, operation: Operation, frame: Frame): Sql {
  const waiting = operation.kind === 'purge' ? never : unready(unit, operation, frame);
  return and(pending(operation, frame), unless(or(heldRows(operation.rule.table, frame), waiting)));
}

/** An array with the number of rows for each condition, counted up to `limit`. */
export function countsOf(conditions: readonly { table: Table; condition: Sql }[], limit?: number): Sql {
  const counts = conditions.map(({ table, condition }) => {
    const rows = sql`from ${relation(table)} where ${condition}`;
    if (condition === never) return raw('0');
    if (limit === undefined) return sql`(select count(*) ${rows})`;
    // A bare LIMIT would tempt the planner into a sequential scan that hopes to end early, and finds nothing.
    return sql`(with quietus_rows as materialized (select ${rows}) select count(*) from (table quietus_rows limit ${raw(`${limit}`)}) found)`;
  });
  return sql`select array[${join(counts)}]::float8[]`;
}
