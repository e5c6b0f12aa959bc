import { covers, primaryKeyOf, type Catalog, type Table } from '../../stores/postgres/catalog.ts';
import type { Inventory } from '../format.ts';
import { namesOf, type Model, type Rule } from '../model.ts';
import { suggest, type Finding } from '../problem.ts';

/** Whether `ignore` lists the table, its schema, or (when one is given) that column of it. */
export function ignores({ ignore = {} }: Pick<Inventory, 'ignore'>, table: Table, column?: string): boolean {
  const spellings = [table.label, `${table.schema}.${table.name}`];
  const entries = [...spellings, `${table.schema}.*`, ...(column ? spellings.map((name) => `${name}.${column}`) : [])];
  return entries.some((entry) => Object.hasOwn(ignore, entry));
}

/** The tables that hold rows and that nothing accounts for. A partition is named only if its siblings are covered. */
export function uncoveredTables(
  inventory: Pick<Inventory, 'ignore'>,
  catalog: Catalog,
  ruled: readonly Table[],
): Table[] {
  const named = [...ruled, ...catalog.tables.filter((table) => ignores(inventory, table))];
  const covered = new Set(named.flatMap((table) => [table, ...table.descendants]));
  const open = catalog.tables.filter(
    (table) =>
      table.kind !== 'view' &&
      !table.fromExtension &&
      !covered.has(table) &&
      !(table.kind === 'partitioned' && table.descendants.some((partition) => covered.has(partition))),
  );
  const implied = new Set(open.flatMap(({ descendants }) => descendants));
  return open.filter((table) => !implied.has(table));
}

function* checkTables(inventory: Inventory, model: Model): Generator<Finding> {
  const ruled = [...model.rules.map(({ table }) => table), ...model.unresolved];
  for (const [store, catalog] of model.catalogs) {
    for (const { kind, label } of uncoveredTables(inventory, catalog, ruled)) {
      yield {
        path: ['scopes'],
        weight: 'gap',
        message: `The ${kind === 'partitioned' ? 'table' : kind} ${label} in the store ${store} is under no rule.`,
        remedy: 'Add a rule for it, or list it under `ignore` with the reason.',
      };
    }
  }
}

/** A table that was dropped is no danger, so a stale entry is only advice. A misspelt one leaves its table uncovered. */
function* checkIgnored(inventory: Inventory, model: Model): Generator<Finding> {
  const tables = [...model.catalogs.values()].flatMap((catalog) => [...catalog.byName]);
  const names = new Set(tables.flatMap(([name, { schema }]) => [name, `${schema}.*`]));
  for (const entry of Object.keys(inventory.ignore ?? {})) {
    if (names.has(entry)) continue;
    const columns = tables
      .filter(([name]) => entry.startsWith(`${name}.`))
      .flatMap(([name, table]) => [...table.columns.keys()].map((column) => `${name}.${column}`));
    if (columns.includes(entry)) continue;
    const remedy = suggest(entry, columns.length > 0 ? columns : names, 'Remove it.');
    yield { path: ['ignore', entry], weight: 'advice', message: `There is nothing named ${entry} to ignore.`, remedy };
  }
}

function* checkKept(model: Model, rule: Rule): Generator<Finding> {
  const { entry, table, path } = rule;
  if (rule.age || (rule.action !== 'redact' && !entry.keep)) return;
  const kept = entry.keep ?? [];
  const family = [table, ...table.descendants.filter(({ isPartition }) => !isPartition)];
  const known = family.flatMap(({ columns }) => [...columns.keys()]);
  for (const name of kept.filter((column) => !known.includes(column))) {
    const message = `${table.label} has no column named ${name} to keep.`;
    yield { path: [...path, 'keep'], weight: 'gap', message, remedy: suggest(name, known, 'Remove it from `keep`.') };
  }
  const ids = [...rule.matches.filter(({ kind }) => kind === 'id'), ...rule.links].filter(
    (target) => target.path.length === 0,
  );
  const settled = new Set([...kept, ...primaryKeyOf(table), ...namesOf(ids), ...namesOf(rule.assignments)]);
  for (const member of family) {
    if (member !== table && model.rules.some((other) => other.table !== table && covers(other.table, member))) continue;
    for (const { name, generated } of member.columns.values()) {
      if (settled.has(name) || generated) continue;
      settled.add(name);
      const message = `${member.label}.${name} is neither set nor kept.`;
      yield { path, weight: 'gap', message, remedy: 'Add it to `set`, or to `keep` if it may stay.' };
    }
  }
}

/** Whatever the inventory says nothing about. */
export function checkCoverage(inventory: Inventory, model: Model): Finding[] {
  return [
    ...checkTables(inventory, model),
    ...checkIgnored(inventory, model),
    ...model.rules.flatMap((rule) => [...checkKept(model, rule)]),
  ];
}
