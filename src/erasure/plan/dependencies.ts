import { rewritesAny } from '../../inventory/checks/references.ts';
import { expressionsOf, lineage, type Model, type Rule } from '../../inventory/model.ts';
import { overlap, type ForeignKey } from '../../stores/postgres/catalog.ts';
import { disturbs, findingColumns, parentColumnsOf, writes, yieldsTo, type Operation } from './operations.ts';

/** `first` must run before `next`. */
export interface Dependency {
  readonly first: Operation;
  readonly next: Operation;
  /** The child rule through whose parent `first` finds its rows. Storing the parent's keys lifts the dependency. */
  readonly link?: Rule;
  /** `first` only takes a value from the table, so the order is given up where it cannot be had. */
  readonly weak?: boolean;
}

/** The foreign keys whose targets the operation takes away. */
export function keysInto(model: Model, operation: Operation): ForeignKey[] {
  const { store, table } = operation.rule;
  const keys = model.catalogs.get(store)?.foreignKeys ?? [];
  return keys.filter(({ target, targetColumns }) => overlap(target, table) && disturbs(operation, targetColumns));
}

function readColumns({ kind, rule }: Operation): string[] {
  const used = kind === 'purge' ? rule.templates : expressionsOf(rule);
  const recomputed = kind === 'purge' ? [] : rule.recomputes.flatMap(parentColumnsOf);
  return [...findingColumns(rule), ...used.flatMap(({ columns }) => columns), ...recomputed];
}

function sharesRowsAndReadsFirst(first: Operation, next: Operation): boolean {
  if (!overlap(first.rule.table, next.rule.table)) return false;
  const merged = next.siblings.includes(first.rule);
  // Bytes go first: the rows are the only record of their keys.
  if (first.kind === 'purge') return merged || disturbs(next, readColumns(first));
  return next.kind === 'update' && !merged && !yieldsTo(next, first) && disturbs(next, readColumns(first));
}

function* between(first: Operation, next: Operation, keys: readonly ForeignKey[]): Generator<Dependency> {
  const { rule, kind } = first;
  const releases = (key: ForeignKey): boolean =>
    overlap(key.table, rule.table) && (kind === 'delete' || (kind === 'update' && rewritesAny(rule, key.columns)));
  if (keys.some(releases) || sharesRowsAndReadsFirst(first, next)) yield { first, next };
  for (const link of rule.parent ? lineage(rule) : []) {
    const { parent } = link;
    if (!parent || !overlap(parent.table, next.rule.table)) continue;
    if (disturbs(next, [...findingColumns(parent), ...parentColumnsOf(link)])) yield { first, next, link };
  }
}

export function dependenciesOf(model: Model, operations: readonly Operation[]): Dependency[] {
  const movable = operations.filter(({ kind }) => kind !== 'refresh');
  const consulting = movable.flatMap((first) =>
    expressionsOf(first.rule)
      .filter((expression) => expression !== first.rule.where)
      .flatMap(({ tables }) => tables.map((table) => ({ first, table }))),
  );
  const refreshes = operations.filter(({ kind }) => kind === 'refresh');
  const stacked = refreshes.flatMap((next) =>
    refreshes
      .filter(({ rule }) => next.rule.table.sourceOids.includes(rule.table.oid))
      .map((first): Dependency => ({ first, next })),
  );
  const ordinary = operations.filter(writes).flatMap((next) => {
    const keys = keysInto(model, next);
    const others = movable.filter((first) => first !== next);
    const weak = consulting.filter(({ first, table }) => first !== next && overlap(table, next.rule.table));
    return [
      ...others.flatMap((first) => [...between(first, next, keys)]),
      ...weak.map(({ first }) => ({ first, next, weak: true })),
    ];
  });
  return [...ordinary, ...stacked];
}
