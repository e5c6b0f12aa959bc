import { overlap, spreads, type Table } from '../../stores/postgres/catalog.ts';
import { quote } from '../../stores/postgres/sql.ts';
import type { Path } from '../format.ts';
import { expressionsOf, isExpression, namesOf, type Model, type Rule } from '../model.ts';
import type { Finding } from '../problem.ts';
import { rewritesAny } from './references.ts';

interface Need {
  readonly path: Path;
  readonly store: string;
  readonly table: Table;
  readonly update?: readonly string[];
  /** PostgreSQL lets a role lock rows only if it may update some column. */
  readonly lock?: boolean;
  readonly delete?: boolean;
  readonly own?: boolean;
}

function* needsOfRule(model: Model, rule: Rule, locks: boolean): Generator<Need> {
  const { path, store, table, action } = rule;
  yield {
    path,
    store,
    table,
    update: namesOf(rule.assignments),
    lock: locks,
    delete: action === 'delete',
    own: action === 'refresh',
  };
  const expressions = expressionsOf(rule);
  for (const derived of rule.recomputes) {
    yield { path, store, table: derived.table, update: namesOf(derived.assignments) };
    expressions.push(...derived.assignments.flatMap(({ value }) => (value.kind === 'sql' ? [value.expression] : [])));
  }
  for (const read of expressions.flatMap(({ tables }) => tables)) yield { path, store, table: read };
  for (const key of model.catalogs.get(store)?.foreignKeys ?? []) {
    const guarded =
      action === 'delete' ? spreads(key.onDelete) : spreads(key.onUpdate) && rewritesAny(rule, key.targetColumns);
    if (guarded && overlap(key.target, table)) yield { path, store, table: key.table };
  }
}

function* needsOf(model: Model, locking: ReadonlySet<Rule>): Generator<Need> {
  if (model.subject) yield { ...model.subject, path: ['subject'], lock: true };
  for (const { path, store, table, where, source } of model.identifiers) {
    const read = [table, ...(where?.tables ?? []), ...(isExpression(source) ? source.tables : [])];
    yield* read.map((each) => ({ path, store, table: each }));
  }
  for (const rule of [...model.rules, ...model.retention]) yield* needsOfRule(model, rule, locking.has(rule));
}

function missingPrivileges(table: Table, needs: readonly Need[]): string[] {
  const columns = [...table.columns.values()];
  const updated = new Set(needs.flatMap(({ update = [] }) => update));
  const missing = columns.filter(({ name, canUpdate }) => updated.has(name) && !canUpdate);
  if (missing.length === 0 && needs.some(({ lock }) => lock) && !columns.some(({ canUpdate }) => canUpdate)) {
    missing.push(...columns.slice(0, 1));
  }
  return [
    !table.canSelect && 'SELECT',
    missing.length > 0 && `UPDATE (${missing.map(({ name }) => quote(name)).join(', ')})`,
    !table.canDelete && needs.some((need) => need.delete) && 'DELETE',
  ].filter((privilege) => privilege !== false);
}

function* checkTable(role: string, table: Table, needs: readonly Need[]): Generator<Finding> {
  const at = { path: needs[0]!.path, weight: 'harm', tables: [table.label] } as const;
  const privileges = missingPrivileges(table, needs).join(', ');
  if (!table.canUseSchema) {
    const remedy = `GRANT USAGE ON SCHEMA ${quote(table.schema)} TO ${role};`;
    yield { ...at, message: `The role ${role} may not use the schema ${table.schema}.`, remedy };
  }
  if (privileges) {
    const remedy = `GRANT ${privileges} ON ${table.sqlName} TO ${role};`;
    yield { ...at, message: `The role ${role} lacks a privilege on ${table.label}.`, remedy };
  }
  if (!table.isOwned && needs.some(({ own }) => own)) {
    const remedy = `ALTER MATERIALIZED VIEW ${table.sqlName} OWNER TO ${role};`;
    yield { ...at, message: `Only its owner can refresh ${table.label}.`, remedy };
  }
  if (table.hidesRows) {
    const message = `Row-level security on ${table.label} would hide rows from Quietus.`;
    yield { ...at, message, remedy: `ALTER ROLE ${role} BYPASSRLS;` };
  }
}

/** `locking` holds the rules whose rows are locked before they change. */
export function checkPrivileges(model: Model, locking: ReadonlySet<Rule>): Finding[] {
  return [...Map.groupBy(needsOf(model, locking), ({ table }) => table)].flatMap(([table, needs]) => [
    ...checkTable(model.catalogs.get(needs[0]!.store)!.role, table, needs),
  ]);
}
