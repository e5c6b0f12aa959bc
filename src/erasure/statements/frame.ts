import type { Expression, Rule } from '../../inventory/model.ts';
import type { Table } from '../../stores/postgres/catalog.ts';
import { parameter, raw, sql, type Sql } from '../../stores/postgres/sql.ts';
import type { Plan } from '../plan/plan.ts';
import type { Captured } from '../run.ts';

/** By identifier. */
export type Values = ReadonlyMap<string, readonly string[]>;

/** Everything that a statement depends on, beside the plan's own rules. */
export interface Frame {
  readonly plan: Plan;
  readonly values: Values;
  /** Values that are stored but not acted on, since staff excluded them or they belong to someone else now. */
  readonly setAside?: Values;
  /** The values of everyone on hold. */
  readonly held?: Values;
  /** Absent where nothing has been marked, as in a rehearsal. */
  readonly marks?: { readonly key: string; readonly subjectId: string; readonly executionId: string };
  /** Stored keys, as JSON tuples, that stand in for the parent rows of this child rule. */
  readonly page?: { readonly child: Rule; readonly tuples: string };
  /** The partition that a batch changes in place of its rule's table. */
  readonly partition?: Table;
  /** A read of what is left (`verifying`), or of what has come since the verification (`late`). */
  readonly reading?: 'verifying' | 'late';
  /** In a sweep, rows that reach their age by this moment are due. */
  readonly dueBy?: string;
}

export function valuesOf(captured: readonly Pick<Captured, 'identifier' | 'value'>[]): Values {
  const groups = Map.groupBy(captured, ({ identifier }) => identifier);
  return new Map([...groups].map(([name, group]) => [name, [...new Set(group.map(({ value }) => value))]]));
}

/** The inventory's SQL, with each `:name` bound. */
export function bound({ pieces }: Expression, values?: Values): Sql {
  const parts = pieces.map((piece) =>
    typeof piece === 'string' ? raw(piece) : sql`(${parameter(values?.get(piece.identifier) ?? [], 'text[]')})`,
  );
  return sql`(${{ parts }})`;
}
