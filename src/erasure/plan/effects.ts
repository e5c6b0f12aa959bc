import type { Recompute, Rule } from '../../inventory/model.ts';
import { spreads, type Column, type ForeignKey } from '../../stores/postgres/catalog.ts';
import { keysInto } from './dependencies.ts';
import { inOrder } from './graph.ts';
import { parentColumnsOf, writes, type Operation } from './operations.ts';
import type { Plan } from './plan.ts';

/** Columns to read from a row before it changes, if `rule` matches it: for a recompute, or to find children by. */
export type Effect = { readonly rule: Rule; readonly columns: readonly Column[] } & (
  | { readonly recompute: Recompute }
  | { readonly child: Rule }
);

/** Children that reach their parent through the same columns share its stored keys. */
export const keysNameOf = (child: Rule): string =>
  [child.parent?.selectionId, ...parentColumnsOf(child).toSorted()].join(':');

export const keyColumnsOf = ({ links }: Pick<Rule, 'links'>): Column[] =>
  links.map(({ parentColumn }) => parentColumn).toSorted((a, b) => (a.name < b.name ? -1 : 1));

const readsResultOf = (reader: Recompute, writer: Recompute): boolean =>
  reader.assignments.some(({ value }) => value.kind === 'sql' && value.expression.tables.includes(writer.table));

/** Whichever rule changes a row first must do what every other rule would have done with it. */
export function effectsOf(plan: Plan, operation: Operation): Effect[] {
  if (!writes(operation)) return [];
  const { table } = operation.rule;
  const acting = operation.kind === 'delete' ? plan.rules.filter((rule) => rule.table === table) : operation.siblings;
  const recomputes = acting.flatMap((rule) =>
    rule.recomputes.map((recompute) => ({ rule, recompute, columns: keyColumnsOf(recompute) })),
  );
  const children = [...plan.keptLinks].filter(([{ parent }]) => parent?.table === table);
  const distinct = new Map(children.map(([child, keeping]) => [`${keeping} ${keysNameOf(child)}`, child]));
  return [
    ...[...distinct.values()].map((child) => ({ rule: child.parent!, child, columns: keyColumnsOf(child) })),
    ...inOrder(recomputes, (effect) => recomputes.filter((other) => readsResultOf(effect.recompute, other.recompute))),
  ];
}

/** The foreign keys that would carry the operation on to other rows. */
export function cascadesOf(plan: Plan, operation: Operation): ForeignKey[] {
  return keysInto(plan.model, operation).filter((key) =>
    spreads(operation.kind === 'delete' ? key.onDelete : key.onUpdate),
  );
}

/** Whether the operation's rows are locked and read before they change. */
export const locksFirst = (plan: Plan, operation: Operation): boolean =>
  effectsOf(plan, operation).length + cascadesOf(plan, operation).length > 0;

export function lockingRules(plan: Plan): Rule[] {
  const locking = plan.units.filter(({ operations }) => operations.some((operation) => locksFirst(plan, operation)));
  return locking.flatMap(({ operations }) => operations.map(({ rule }) => rule));
}
