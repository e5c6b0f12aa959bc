import { isJson, type Catalog, type Table } from '../stores/postgres/catalog.ts';
import { quote } from '../stores/postgres/sql.ts';
import { defaultStore, retentionRules, scopeRules, type Declared } from './declared.ts';
import type { Inventory, Path } from './format.ts';
import { captureOrder } from './meaning.ts';
import type { Assignment, Identifier, Link, Match, Model, Recompute, Rule, SubjectTable } from './model.ts';
import type { Finding } from './problem.ts';
import { Resolver } from './resolver.ts';

interface Context {
  readonly inventory: Inventory;
  readonly catalogs: ReadonlyMap<string, Catalog>;
  readonly findings: Finding[];
  readonly unresolved: Set<Table>;
}

function resolverFor(
  { catalogs, findings }: Context,
  { store = defaultStore, table, optional }: { store?: string; table: string; optional?: boolean },
  path: Path,
): Resolver | undefined {
  const catalog = catalogs.get(store);
  if (!catalog || (optional && !catalog.byName.has(table))) return undefined;
  return Resolver.of(catalog, table, [...path, 'table'], findings);
}

function resolveSubject(context: Context): SubjectTable | undefined {
  const { subject } = context.inventory;
  const names = resolverFor(context, subject, ['subject']);
  const key = names?.column(subject.key, ['subject', 'key']);
  const witness = (subject.witness ?? []).toSorted().map((name) => names?.column(name, ['subject', 'witness']));
  if (!names || !key || !witness.every((column) => column !== undefined)) return undefined;
  return { store: subject.store ?? defaultStore, table: names.table, key, witness };
}

function resolveIdentifiers(context: Context): Identifier[] {
  return captureOrder(context.inventory).flatMap(([name, entry]) => {
    const [path, known] = [['identifiers', name], context.findings.length];
    const names = resolverFor(context, entry, path);
    if (!names) return [];
    const source = entry.column
      ? names.target(entry.column, [...path, 'column'])
      : names.expression(entry.sql ?? 'null');
    const matches = names.matches(context.inventory, entry.match, path);
    const where = entry.where === undefined ? undefined : names.expression(entry.where);
    if (source && context.findings.length === known) {
      return [
        {
          name,
          path,
          kind: entry.kind,
          store: entry.store ?? defaultStore,
          table: names.table,
          source,
          matches,
          where,
        },
      ];
    }
    context.unresolved.add(names.table);
    return [];
  });
}

function checkKind(names: Resolver, { entry: { action }, path }: Declared): void {
  const { kind, label } = names.table;
  if (action === 'block' || action === 'undecided') return;
  if (kind === 'view' || kind === 'foreign table') {
    names.refuse(
      path,
      `${label} is a ${kind}, and holds no rows of its own.`,
      'Write the rule for the table behind it.',
    );
  } else if (kind === 'materialised view' && action !== 'refresh') {
    names.refuse(path, `${label} is a materialised view, which cannot be edited.`, 'Use `action: refresh`.');
  } else if (kind !== 'materialised view' && action === 'refresh') {
    names.refuse(path, `${label} is not a materialised view.`, 'Use delete, redact or unlink.');
  }
}

function unlinking(targets: readonly (Match | Link)[], explicit: readonly Assignment[]): Assignment[] {
  return targets
    .filter(({ column }) => !explicit.some((assignment) => assignment.column === column))
    .map((target) => ({
      column: target.column,
      value: target.column.base.element || isJson(target.column) ? { kind: 'without', target } : { kind: 'null' },
    }));
}

function resolveRecomputes(context: Context, names: Resolver, { entry, path, store }: Declared): Recompute[] {
  return (entry.recompute ?? []).flatMap(({ table, match, set }, index) => {
    const at = [...path, 'recompute', index];
    const derived = resolverFor(context, { store, table }, at);
    if (!derived) return [];
    return [
      { table: derived.table, links: derived.links(names, match, at), assignments: derived.assignments(set, at) },
    ];
  });
}

function resolveAge(names: Resolver, { age, path }: Declared): Rule['age'] {
  if (!age) return undefined;
  const { after, maxAge } = age;
  if (typeof after === 'string') names.column(after, [...path, 'after']);
  return { maxAge, after: names.expression(typeof after === 'string' ? quote(after) : after.sql) };
}

function resolveRules(context: Context, declarations: readonly Declared[]): Rule[] {
  const resolvers = new Map<string | undefined, Resolver>();
  const rules = new Map<string | undefined, Rule>();
  for (const declared of declarations) {
    const { id, selectionId, scope, store, path, entry, parent } = declared;
    const known = context.findings.length;
    const optional = entry.optional || (parent && !resolvers.has(parent.id));
    const names = resolverFor(context, { ...declared, optional }, path);
    if (!names) continue;
    resolvers.set(id, names);
    checkKind(names, declared);
    const matches = names.matches(context.inventory, entry.match, path);
    const links = names.links(resolvers.get(parent?.id), entry.match, path);
    const set = names.assignments(entry.set, path);
    const parts = {
      where: entry.where === undefined ? undefined : names.expression(entry.where),
      assignments: entry.action === 'unlink' ? [...set, ...unlinking([...matches, ...links], set)] : set,
      recomputes: resolveRecomputes(context, names, declared),
      templates: names.templates(entry.objects, path),
      age: resolveAge(names, declared),
      parent: rules.get(parent?.id),
    };
    const { action } = entry;
    if (action === 'undecided' || context.findings.length > known || (parent && !parts.parent)) {
      context.unresolved.add(names.table);
    } else {
      rules.set(id, {
        id,
        selectionId,
        scope,
        store,
        path,
        entry,
        action,
        table: names.table,
        matches,
        links,
        ...parts,
      });
    }
  }
  return [...rules.values()];
}

/** A store with no catalog is passed over without a finding: why it has none is the caller's to say. */
export function resolve(
  inventory: Inventory,
  catalogs: ReadonlyMap<string, Catalog>,
): { model: Model; findings: Finding[] } {
  const context: Context = { inventory, catalogs, findings: [], unresolved: new Set() };
  const model: Model = {
    catalogs,
    subject: resolveSubject(context),
    identifiers: resolveIdentifiers(context),
    rules: resolveRules(context, scopeRules(inventory)),
    retention: resolveRules(context, retentionRules(inventory)),
    unresolved: context.unresolved,
  };
  return { model, findings: context.findings };
}
