import { namesOf, type Rule } from '../../inventory/model.ts';
import { columnOf, overlap, primaryKeyOf, type Table } from '../../stores/postgres/catalog.ts';
import { join, never, parameter, sql, type Sql } from '../../stores/postgres/sql.ts';
import type { Frame } from './frame.ts';

/**
 * What is decided about a row is kept in its own store, as a keyed digest. It is thereby set-based, holds nothing
 * personal, and is rewound by a restore together with the row.
 *
 * - `chosen`, `passed`: a `where` that reads other rows held, or did not, before the first write.
 * - `taken`: a delete with no `match` chose this very row. It outlasts `chosen`, since a newcomer may get the row's key.
 * - `retained`: a retain rule matched the row, even if the erasure has since removed the match.
 * - `purged`: this execution has dealt with the objects that the row names.
 * - `released`: the row stays, but its owner has left, so it no longer keeps a shared object alive.
 */
export type Mark =
  | { kind: 'chosen' | 'passed' | 'taken' | 'retained'; rule: Rule }
  | { kind: 'purged' | 'released'; table: Table; name: Sql };

/** Columns that tell a row from others, and that the erasure leaves as they are. */
function identityOf({ plan: { model } }: Frame, table: Table, evenIfRewritten: boolean): Sql[] {
  const rules = [...model.rules, ...model.retention].filter((rule) => overlap(rule.table, table));
  const rewritten = new Set(evenIfRewritten ? [] : rules.flatMap(({ assignments }) => namesOf(assignments)));
  const key = primaryKeyOf(table);
  const usable = key.length > 0 && !key.some((name) => rewritten.has(name));
  const columns = [...table.columns.values()].filter(({ name, generated }) => !rewritten.has(name) && !generated);
  const identity = (usable ? key : columns.map(({ name }) => name)).map((name) => columnOf(table, name));
  const inherited = table.descendants.some(({ isPartition }) => !isPartition);
  return inherited ? [...identity, sql`${columnOf(table, 'tableoid')}::regclass`] : identity;
}

export function digestOf(frame: Frame, label: string, row: readonly Sql[]): Sql {
  const prefix = parameter(`${frame.marks?.key} ${label} `, 'text');
  return sql`sha256(convert_to(${prefix} || row(${join(row)})::text, 'UTF8'))`;
}

export function markOf(frame: Frame, mark: Mark): Sql {
  if ('rule' in mark) {
    const { table, selectionId } = mark.rule;
    const row =
      mark.kind === 'taken'
        ? [...table.columns.keys()].map((name) => columnOf(table, name))
        : identityOf(frame, table, mark.kind !== 'retained');
    return digestOf(frame, `${mark.kind} ${frame.marks?.subjectId} ${selectionId}`, row);
  }
  const owner = mark.kind === 'purged' ? frame.marks?.executionId : '';
  return digestOf(frame, `${mark.kind} ${owner} ${mark.table.label}`, [
    ...identityOf(frame, mark.table, false),
    mark.name,
  ]);
}

export function isMarked(frame: Frame, mark: Mark): Sql {
  if (!frame.marks) return never;
  // As a scalar subquery it is always one probe of the index, never a hash of every mark.
  return sql`(select true from quietus.marks quietus_mark where quietus_mark.digest = ${markOf(frame, mark)}) is not null`;
}

/** Adds the digests that `source` selects. With an execution, they go once it is verified. */
export function addMarks(source: Sql, executionId: string | null = null): Sql {
  return sql`insert into quietus.marks select digest, ${parameter(executionId, 'uuid')} from (${source}) added (digest) on conflict do nothing`;
}
