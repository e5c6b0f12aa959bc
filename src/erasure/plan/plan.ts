import { sourceColumnsOf, type Model, type Rule } from '../../inventory/model.ts';
import { covers, overlap, type ForeignKey } from '../../stores/postgres/catalog.ts';
import { dependenciesOf, keysInto, type Dependency } from './dependencies.ts';
import { cyclesOf, inOrder, reachable } from './graph.ts';
import { disturbs, findingColumns, operationsOf, parentColumnsOf, type Operation } from './operations.ts';

/** What runs as one: an operation, or the deletes of a cycle of foreign keys. */
export interface Unit {
  readonly operations: readonly [Operation, ...Operation[]];
  readonly after: readonly Unit[];
  /** The foreign keys from the unit's rows to the unit's rows. */
  readonly innerKeys: readonly ForeignKey[];
}

/** For how long a child rule's parent keys tell of the subject: for good, or until the execution is verified. */
export type Keeping = 'lasting' | 'passing';

export interface Plan {
  readonly model: Model;
  readonly rules: readonly Rule[];
  readonly operations: readonly Operation[];
  /** In the order in which they run, the early ones first. */
  readonly units: readonly Unit[];
  /** The child rules whose parents' keys are stored as the parents change. */
  readonly keptLinks: ReadonlyMap<Rule, Keeping>;
  /** The retain rules whose rows are marked first, since they must stay safe from a delete once the match is gone. */
  readonly pinned: ReadonlySet<Rule>;
  /** Some parent may change before its children, which only its stored keys then lead to. */
  readonly leansOnStoredKeys: boolean;
}

const predecessors = (dependencies: readonly Dependency[]): Map<Operation, Operation[]> =>
  new Map(
    [...Map.groupBy(dependencies, ({ next }) => next)].map(([next, all]) => [next, all.map(({ first }) => first)]),
  );

/** Drops what can be dropped from each cycle that no single DELETE could resolve. */
function untangle(
  operations: readonly Operation[],
  all: readonly Dependency[],
): { kept: Dependency[]; lifted: Set<Rule> } {
  const drop = (
    from: readonly Dependency[],
    may: (dependency: Dependency, cycle: Operation[]) => unknown,
  ): Dependency[] => {
    const cycles = cyclesOf(operations, predecessors(from));
    return from.filter(
      (edge) => cycles.get(edge.first) !== cycles.get(edge.next) || !may(edge, cycles.get(edge.first)!),
    );
  };
  const firm = drop(all, ({ weak }) => weak);
  const kept = drop(firm, ({ link }, cycle) => link && cycle.some(({ kind }) => kind !== 'delete'));
  const lifted = new Set(firm).difference(new Set(kept));
  return { kept, lifted: new Set([...lifted].map(({ link }) => link!)) };
}

function orderOperations(
  model: Model,
  rules: readonly Rule[],
  promoted = new Set<string>(),
): ReturnType<typeof untangle> & { operations: Operation[] } {
  const operations = operationsOf(rules, promoted);
  const untangled = untangle(operations, dependenciesOf(model, operations));
  const before = predecessors(untangled.kept.filter(({ weak }) => !weak));
  const early = operations.filter((operation) => operation.early);
  const needed = reachable(early, (operation) => before.get(operation) ?? []);
  if (needed.size === early.length) return { operations, ...untangled };
  return orderOperations(model, rules, new Set([...needed].map(({ id }) => id)));
}

function unitsOf(model: Model, operations: readonly Operation[], dependencies: readonly Dependency[]): Unit[] {
  const before = predecessors(dependencies);
  const cycles = cyclesOf(operations, before);
  const unitOf = new Map<Operation, Unit & { after: Unit[] }>();
  for (const operation of operations) {
    if (unitOf.has(operation)) continue;
    const partners = cycles.get(operation)!.filter((other) => other !== operation && other.kind === 'delete');
    const members = [operation, ...(operation.kind === 'delete' ? partners : [])] as const;
    const keys = operation.kind === 'delete' ? members.flatMap((member) => keysInto(model, member)) : [];
    const innerKeys = [...new Set(keys)].filter((key) => members.some(({ rule }) => overlap(rule.table, key.table)));
    const unit = { operations: members, after: [], innerKeys };
    for (const member of members) unitOf.set(member, unit);
  }
  for (const [next, firsts] of before) {
    const unit = unitOf.get(next)!;
    // In what is left of a cycle, the updates go before the deletes.
    const binding = firsts.filter((first) => next.kind === 'delete' || cycles.get(first) !== cycles.get(next));
    unit.after = [...new Set([...unit.after, ...binding.map((first) => unitOf.get(first)!)])].filter(
      (other) => other !== unit,
    );
  }
  return [...new Set(unitOf.values())];
}

function sequence(units: readonly Unit[]): Unit[] {
  const phaseOf = ({ operations: [{ early, kind }] }: Unit): number => (early ? 0 : kind === 'refresh' ? 2 : 1);
  const sameScope = (a: Unit, b: Unit): boolean => a.operations[0].rule.scope === b.operations[0].rule.scope;
  return [0, 1, 2].flatMap((phase) =>
    inOrder(
      units.filter((unit) => phaseOf(unit) === phase),
      ({ after }) => after,
      sameScope,
    ),
  );
}

export function hasForeignKey(model: Model, { store, table, links, parent }: Rule): boolean {
  // A foreign key reaches partitions, but not inheriting tables.
  if (!table.descendants.every(({ isPartition }) => isPartition)) return false;
  const joins = ({ columns, targetColumns }: ForeignKey): boolean =>
    columns.length === links.length &&
    links.every(({ column, parentColumn }) => targetColumns[columns.indexOf(column.name)] === parentColumn.name);
  const keys = model.catalogs.get(store)?.foreignKeys ?? [];
  return keys.some((key) => covers(key.table, table) && key.target === parent?.table && joins(key));
}

function keepingOf(model: Model, operations: readonly Operation[], child: Rule): Keeping | undefined {
  const { parent } = child;
  const hasWork = child.entry.children?.length || operations.some(({ rule }) => rule === child);
  if (!parent || !hasWork) return undefined;
  const columns = parentColumnsOf(child);
  if (!hasForeignKey(model, child)) {
    const passesOn = model.identifiers.some(
      (source) =>
        source.kind !== 'id' &&
        overlap(source.table, parent.table) &&
        sourceColumnsOf(source).some((name) => columns.includes(name)),
    );
    return passesOn ? 'passing' : 'lasting';
  }
  // A foreign key stops a delete while a child is left, but it does not stop an update from hiding the parent.
  const hides = (operation: Operation): boolean =>
    operation.kind === 'update' &&
    overlap(operation.rule.table, parent.table) &&
    disturbs(operation, [...findingColumns(parent), ...columns]);
  return parent.action !== 'delete' && operations.some(hides) ? 'passing' : undefined;
}

function needsPin(operations: readonly Operation[], rule: Rule): boolean {
  const beside = operations.filter((other) => overlap(other.rule.table, rule.table));
  if (rule.action !== 'retain' || !beside.some(({ kind }) => kind === 'delete')) return false;
  const mayLapse = rule.parent || rule.matches.some(({ kind }) => kind !== 'id') || rule.where?.identifiers.length;
  return Boolean(mayLapse) || beside.some((other) => other.kind === 'update' && disturbs(other, findingColumns(rule)));
}

/** Plans either the scopes' rules or the retention rules of a model. */
export function planOf(model: Model, rules: readonly Rule[]): Plan {
  const { operations, kept, lifted } = orderOperations(model, rules);
  const keptLinks = new Map<Rule, Keeping>();
  for (const rule of rules) {
    const keeping = keepingOf(model, operations, rule) ?? (lifted.has(rule) ? 'passing' : undefined);
    if (keeping) keptLinks.set(rule, keeping);
  }
  const pinned = new Set(rules.filter((rule) => needsPin(operations, rule)));
  const units = sequence(unitsOf(model, operations, kept));
  const joint = units.flatMap((unit) => (unit.operations.length > 1 ? unit.operations : []));
  const leansOnStoredKeys = lifted.size > 0 || joint.some(({ rule }) => keptLinks.has(rule));
  return { model, rules, operations, units, keptLinks, pinned, leansOnStoredKeys };
}

/** Whether a child that the inventory gives the rule could not be resolved, so that running the rule would orphan it. */
export function lacksChild({ rules }: Pick<Plan, 'rules'>, rule: Rule): boolean {
  const required = (rule.entry.children ?? []).flatMap((entry) => (entry.optional ? [] : entry.table));
  const resolved = rules.filter(({ parent }) => parent === rule);
  return (
    required.some(
      (name) => !resolved.some(({ table }) => table.label === name || `${table.schema}.${table.name}` === name),
    ) || resolved.some((child) => lacksChild({ rules }, child))
  );
}

/** These units and all that they wait for, in the plan's order. */
export function withPredecessors(plan: Plan, units: readonly Unit[]): Unit[] {
  const needed = reachable(units, ({ after }) => after);
  return plan.units.filter((unit) => needed.has(unit));
}
