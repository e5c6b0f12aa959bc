import type { YAMLMap } from 'yaml';
import { covers, type Table } from '../../stores/postgres/catalog.ts';
import { ignores, uncoveredTables } from '../checks/coverage.ts';
import { defaultStore, scopeRules, type Declared } from '../declared.ts';
import type { Inventory } from '../format.ts';
import { addChildren, childrenOf } from './children.ts';
import { remainsOf } from './columns.ts';
import { directProposals } from './direct.ts';
import { groundOf, type Reading } from './draft.ts';
import { sortLeftovers, withDescendants } from './leftovers.ts';
import { linksOf } from './links.ts';
import { newIdentifiers, withIdentifiers, type Gap } from './new-identifiers.ts';
import { isOwner, type Ground, type Proposal } from './proposal.ts';
import { harmlessReason, inline, listOf, mapOf, pair, ruleNode, scopeDescriptions, scopeOf } from './render.ts';
import { Splicer } from './splice.ts';
import { subjectOf, type SubjectChoice } from './subject.ts';

/** One store, with the rules that the inventory has for it already. */
interface Work extends Gap {
  readonly inventory: Inventory;
  readonly rules: readonly (Declared & { readonly on: Table })[];
  readonly text: Splicer;
  readonly changes: string[];
}

function isMissing({ inventory, rules, uncovered }: Work, { table, match = {}, declared }: Proposal): boolean {
  if (uncovered.has(table)) return true;
  const own = rules.filter(({ on }) => covers(on, table) || covers(table, on)).map(({ entry }) => entry);
  const columns = Object.keys(match).map((name) => (table.columns.has(name) ? name : name.split('.')[0]!));
  const isMatched = (name: string): boolean =>
    own.some(
      (entry) =>
        entry.where?.includes(name) || Object.keys(entry.match ?? {}).some((key) => `${key}.`.startsWith(`${name}.`)),
    );
  const isExcused = (name: string): boolean =>
    [`${table.label}.${name}`, `${table.schema}.${table.name}.${name}`, `${table.schema}.*`].some(
      (key) => inventory.ignore?.[key],
    );
  if (columns.some((name) => isMatched(name) || isExcused(name))) return false;
  // A foreign key outweighs an earlier decision about the table. A guess from a name does not.
  if (declared) return true;
  const isSettled = (name: string): boolean =>
    own.some(({ keep, set = {} }) => keep?.includes(name) || Object.hasOwn(set, name));
  return !ignores(inventory, table) && !columns.some(isSettled);
}

/** Whether the rule's rows are plainly the subject's own. Nothing is suggested that would blank anyone else's. */
function isTheirs({ links, subject }: Ground, { entry, on: table }: Work['rules'][number]): boolean {
  const { action, match = {}, basis, keep } = entry;
  if (action === 'unlink') return false;
  if (action === 'redact' || action === 'delete') return true;
  if (table === subject.table) return Object.hasOwn(match, subject.key.name);
  const followed = links.from(table).filter(({ columns }) => columns.some(({ name }) => Object.hasOwn(match, name)));
  // A draft gives `keep` without `basis` to the rules that it would unlink.
  const isPart = basis !== undefined || !keep;
  return followed.some((reference) => (links.persons.has(reference.target) ? isOwner(links, reference) : isPart));
}

/** A new column may be personal, so the rule that gains it must be answered again. */
function addColumns({ ground, rules, text, changes }: Work): void {
  for (const rule of rules) {
    const { entry, path, on: table } = rule;
    if (entry.action !== 'redact' && !entry.keep) continue;
    const [match, owned] = [entry.match, isTheirs(ground, rule)];
    const remains = remainsOf(ground, { table, match, owned, action: entry.action === 'redact' ? 'redact' : 'retain' });
    const isNew = (name: string): boolean =>
      !entry.keep?.includes(name) &&
      !Object.hasOwn(entry.set ?? {}, name) &&
      (owned || !Object.keys(match ?? {}).some((key) => `${key}.`.startsWith(`${name}.`)));
    const [set, keep] = [Object.entries(remains.set).filter(([name]) => isNew(name)), remains.keep.filter(isNew)];
    const names = [...set.map(([name]) => name), ...keep].join(', ');
    if (!names) continue;
    if (typeof entry.table !== 'string' || !['set', 'keep', 'action'].every((key) => text.isPlain([...path, key]))) {
      changes.push(`${table.label}: add ${names} to \`set\` or \`keep\` by hand, since its rule is shared.`);
      continue;
    }
    text.append([...path, 'set'], mapOf(set.map(([name, value]) => pair(name, inline(value)))));
    text.append([...path, 'keep'], Object.assign(listOf(keep), { flow: !entry.keep }));
    if (entry.action !== 'undecided') {
      text.replace([...path, 'action'], 'undecided', `Confirm what becomes of ${names}. Suggested: ${entry.action}.`);
    }
    changes.push(`${table.label}: added the column(s) ${names}.`);
  }
}

function addToParents(work: Work): Proposal[] {
  const { ground, rules, text, uncovered } = work;
  return rules.flatMap((rule) => {
    const { entry, path, on: table } = rule;
    const action = entry.action === 'undecided' ? (entry.keep ? 'retain' : 'delete') : entry.action;
    const isEditable = typeof entry.table === 'string' && text.isPlain([...path, 'children']);
    if (!isEditable || action === 'block' || action === 'refresh' || !isTheirs(ground, rule)) return [];
    const children = childrenOf(ground, { table, action }).filter(
      (child) => uncovered.has(child.table) || (action === 'delete' && child.declared && isMissing(work, child)),
    );
    addChildren(ground, children);
    text.append([...path, 'children'], listOf(children.map((child) => ruleNode(ground, child))));
    return children;
  });
}

function draftStore(work: Work): { roots: Proposal[]; harmless: Table[] } {
  const { ground, rules, uncovered, changes } = work;
  addColumns(work);
  const direct = ground.links.tables
    .flatMap((table) => directProposals(ground, table))
    .filter((each) => isMissing(work, each));
  addChildren(ground, direct);
  const added = withDescendants([...addToParents(work), ...direct]);
  const reached = new Set(added.map(({ table }) => table));
  const existing = rules.map((rule) => ({ table: rule.on, owned: isTheirs(ground, rule) }));
  const { doubtful, harmless } = sortLeftovers(ground, [...uncovered.difference(reached)], [...existing, ...added]);
  for (const { table, match } of [...added, ...doubtful]) {
    changes.push(`${table.label}: added a rule${match ? ` on ${Object.keys(match).join(', ')}` : ''}.`);
  }
  changes.push(...harmless.map(({ label }) => `${label}: added to \`ignore\`.`));
  return { roots: [...direct, ...doubtful], harmless };
}

function addRules(
  inventory: Inventory,
  text: Splicer,
  rules: ReadonlyMap<keyof typeof scopeDescriptions, YAMLMap[]>,
): void {
  for (const [scope, nodes] of rules) {
    const path = ['scopes', scope, 'rules'];
    const body = mapOf([pair('description', scopeDescriptions[scope]), pair('rules', listOf(nodes))]);
    if (!Object.hasOwn(inventory.scopes, scope)) text.append(['scopes'], mapOf([pair(scope, body)]));
    else if (text.isPlain(path)) text.append(path, listOf(nodes));
    else throw new Error(`The scope ${scope} is built with an anchor or an alias. Write it out, and try again.`);
  }
}

function groundsIn(
  inventory: Inventory,
  subject: SubjectChoice,
  store: string,
  { catalog, samples }: Reading,
): Pick<Work, 'ground' | 'rules' | 'uncovered'> {
  const links = linksOf(catalog, samples, subject);
  const ground = groundOf({ subject, links, identifiers: inventory.identifiers ?? {}, samples });
  const rules = scopeRules(inventory).flatMap((rule) => {
    const on = rule.store === store && catalog.byName.get(rule.table);
    return on ? [{ ...rule, on }] : [];
  });
  const ruled = rules.map(({ on }) => on);
  return { ground, rules, uncovered: new Set(uncoveredTables(inventory, catalog, ruled)) };
}

/** The inventory's text with what its stores have gained. Nothing is removed, and `changes` says what was added. */
export function updateInventory(
  inventory: Inventory,
  readings: ReadonlyMap<string, Reading>,
): { source: string; changes: string[] } {
  const homeStore = inventory.subject.store ?? defaultStore;
  const home = readings.get(homeStore);
  if (!home) throw new Error("The subject's store is not a PostgreSQL store under `stores`.");
  const subject = subjectOf(home.catalog, inventory);
  const [text, ignored] = [new Splicer(inventory.source), new Set<string>()];
  const stores = new Map(
    [...readings].map(([store, reading]) => [store, groundsIn(inventory, subject, store, reading)]),
  );

  const identifiers = newIdentifiers(stores.get(homeStore)!.ground, [...stores.values()]);
  const entries = identifiers.map(({ name, entry, reason }) =>
    pair(name, inline({ ...entry, store: inventory.subject.store }), reason),
  );
  text.append(['identifiers'], mapOf(entries));
  const changes = identifiers.map(({ name, entry }) => `${entry.table}: added the identifier ${name}.`);

  const added = new Map<keyof typeof scopeDescriptions, YAMLMap[]>();
  for (const [store, known] of stores) {
    const ground = withIdentifiers(known.ground, identifiers);
    const { roots, harmless } = draftStore({ ...known, inventory, ground, text, changes });
    for (const root of roots) {
      added
        .getOrInsert(scopeOf(ground, root), [])
        .push(ruleNode(ground, root, store === defaultStore ? undefined : store));
    }
    for (const { label } of harmless) ignored.add(label);
  }
  addRules(inventory, text, added);
  text.append(['ignore'], mapOf([...ignored].map((label) => pair(label, harmlessReason))));
  return { source: text.toString(), changes: [...new Set(changes)] };
}
