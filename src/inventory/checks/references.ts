import { covers, isUnique, overlap, spreads, type Catalog, type ForeignKey } from '../../stores/postgres/catalog.ts';
import type { Inventory } from '../format.ts';
import { namesOf, type Model, type Rule } from '../model.ts';
import type { Finding } from '../problem.ts';
import { ignores } from './coverage.ts';

/** A foreign key, with the table that an inventory would write the rule for: a partition goes by its root. */
function describe(catalog: Catalog, key: ForeignKey): { name: string; columns: string } {
  const root = key.table.isPartition && catalog.tables.find((table) => !table.isPartition && covers(table, key.table));
  const columns = key.columns.join(', ');
  return { name: `${(root || key.table).label}.${key.columns.length > 1 ? `(${columns})` : columns}`, columns };
}

/** Whether these columns pick out the key's rows. A tenant's column alone does not. */
function pinpoints(model: Model, key: ForeignKey, columns: readonly string[]): boolean {
  const isKey = (name: string): boolean =>
    isUnique(key.target, [name]) || (model.subject?.table === key.target && model.subject.key.name === name);
  const targets = key.targetColumns.filter((_, index) => columns.includes(key.columns[index]!));
  return targets.length === key.columns.length || targets.some(isKey);
}

function matchesOn(model: Model, rule: Rule, key: ForeignKey): boolean {
  const bound = rule.where?.identifiers.length ? rule.where.columns : [];
  return (
    covers(rule.table, key.table) && pinpoints(model, key, [...namesOf([...rule.matches, ...rule.links]), ...bound])
  );
}

export const rewritesAny = (rule: Rule, columns: readonly string[]): boolean =>
  namesOf(rule.assignments).some((name) => columns.includes(name));

function* checkDeletedTarget(
  model: Model,
  rules: readonly Rule[],
  key: ForeignKey,
  catalog: Catalog,
): Generator<Finding> {
  const deleting = rules.find((rule) => rule.action === 'delete' && overlap(rule.table, key.target));
  if (!deleting) return;
  const { name, columns } = describe(catalog, key);
  const at = { path: deleting.path, tables: [deleting.table.label] };
  const clears = (rule: Rule): boolean =>
    matchesOn(model, rule, key) && (rule.action === 'delete' || rewritesAny(rule, key.columns));
  if (spreads(key.onDelete) && !rules.some(clears)) {
    const effect = key.onDelete === 'cascade' ? 'delete' : 'change';
    yield {
      ...at,
      weight: 'harm',
      message: `${name} is ON DELETE ${key.onDelete.toUpperCase()}, so deleting from ${key.target.label} would ${effect} rows that no rule matched.`,
      remedy: `Add a rule that matches on ${columns}, such as a child with \`action: unlink\` or \`action: delete\`.`,
    };
  } else if (![...model.rules, ...rules].some((rule) => covers(rule.table, key.table))) {
    yield {
      ...at,
      weight: 'gap',
      message: `${name} refers to ${key.target.label}, which is deleted from, and its own table has no rule.`,
      remedy: `Add a rule that matches on ${columns}.`,
    };
  }
}

function* checkRewrittenTarget(model: Model, key: ForeignKey, catalog: Catalog): Generator<Finding> {
  const rewriting = model.rules.find((rule) => overlap(rule.table, key.target) && rewritesAny(rule, key.targetColumns));
  if (!rewriting || !spreads(key.onUpdate) || model.rules.some((rule) => matchesOn(model, rule, key))) return;
  const { name, columns } = describe(catalog, key);
  yield {
    path: rewriting.path,
    tables: [rewriting.table.label],
    weight: 'harm',
    message: `${name} is ON UPDATE ${key.onUpdate.toUpperCase()}, so this rule would change rows that no rule matched.`,
    remedy: `Add a rule that matches on ${columns}.`,
  };
}

function* checkSubjectTarget(
  inventory: Inventory,
  model: Model,
  key: ForeignKey,
  catalog: Catalog,
): Generator<Finding> {
  if (!model.subject || !overlap(model.subject.table, key.target)) return;
  if (model.rules.some((rule) => matchesOn(model, rule, key))) return;
  const family = catalog.tables.filter((table) => covers(table, key.table));
  if (family.some((table) => key.columns.some((column) => ignores(inventory, table, column)))) return;
  const { name, columns } = describe(catalog, key);
  yield {
    path: model.rules.find((rule) => covers(rule.table, key.table))?.path ?? ['scopes'],
    weight: 'gap',
    message: `${name} refers to the subject, and no rule matches on it.`,
    remedy: `Add a rule that matches on ${columns}, or list ${name} under \`ignore\` with the reason.`,
  };
}

/** Foreign keys through which the erasure would miss the subject's rows, or reach other people's. */
export function checkReferences(inventory: Inventory, model: Model): Finding[] {
  const unresolved = [...model.unresolved];
  return [...model.catalogs.values()].flatMap((catalog) =>
    catalog.foreignKeys
      .filter((key) => !unresolved.some((table) => covers(table, key.table)))
      .flatMap((key) => {
        const spreading = [
          ...checkDeletedTarget(model, model.rules, key, catalog),
          ...checkRewrittenTarget(model, key, catalog),
        ];
        const found = spreading.length > 0 ? spreading : [...checkSubjectTarget(inventory, model, key, catalog)];
        return [...found, ...checkDeletedTarget(model, model.retention, key, catalog)];
      }),
  );
}
