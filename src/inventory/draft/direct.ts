import { primaryKeyOf, type Column, type Table } from '../../stores/postgres/catalog.ts';
import { isRequired, namesSubject, type Reference } from './links.ts';
import {
  columnsOf,
  holdsAccounts,
  holdsCredentials,
  holdsOtherParties,
  holdsPeople,
  holdsRefusals,
  holdsText,
  isEmail,
  isNamedPhone,
  isPhone,
  listed,
  looksPersonal,
  nounOf,
  snake,
  stemOf,
  subjectNouns,
} from './names.ts';
import { isOwner, ownersOf, type Ground, type Proposal } from './proposal.ts';

export type Fate = Pick<Proposal, 'action' | 'basis' | 'owned' | 'revoke' | 'certain'> & { readonly because?: string };

/** What becomes of rows that are the subject's own. */
export function fateOfOwn({ staying, links }: Ground, table: Table): Fate {
  if (table.kind === 'materialised view') return { action: 'refresh', certain: true };
  if (!staying.has(table)) return { action: 'delete', owned: true };
  if (links.persons.has(table)) {
    const because = 'Rows that stay refer to it, so it stays too, without what tells who they were.';
    return { action: 'redact', owned: true, because };
  }
  const because = holdsAccounts(table) ? 'The law may require these records.' : 'Rows that stay depend on these.';
  return { action: 'retain', owned: true, basis: 'Accounting records', because };
}

/** What becomes of rows that only point at the subject, or at a row of theirs. */
export function fateOfMention(table: Table, columns: readonly Column[]): Fate {
  if (table.kind === 'materialised view') return { action: 'refresh', certain: true };
  const because = "The rows may be other people's.";
  if (!isRequired({ columns })) return { action: 'unlink', because };
  return { action: 'retain', basis: "Other people's records", because: `${because} The column cannot be null.` };
}

export function propose(table: Table, evidence: string, { because, ...fate }: Fate, rest: Partial<Proposal>): Proposal {
  return { table, reason: because ? `${evidence} ${because}` : evidence, ...fate, ...rest, children: [] };
}

export function evidenceFor({ columns, target, onDelete, where }: Reference): string {
  if (where)
    return `${listed(columns)} is polymorphic. Confirm that \`where\` picks the rows that refer to ${target.label}.`;
  if (!onDelete) return `${listed(columns)} has no foreign key, but is named like a reference to ${target.label}.`;
  return `${listed(columns)} refers to ${target.label}${onDelete === 'no action' ? '' : ` (on delete ${onDelete})`}.`;
}

/** Whether the schema leaves no doubt that these rows concern the subject and nobody else. */
function isTheirsAlone({ links, subject }: Ground, reference: Reference): boolean {
  const { table, columns, onDelete } = reference;
  return (
    onDelete !== undefined &&
    columns.every(({ name }) => [nounOf(subject.table), 'user'].includes(stemOf(name) ?? '')) &&
    links.into(table).length === 0 &&
    links.from(table).every((other) => other === reference || !links.persons.has(other.target))
  );
}

export function fateOfReference(ground: Ground, reference: Reference): Fate {
  const { table, columns, onDelete } = reference;
  if (table === ground.subject.table || !isOwner(ground.links, reference)) return fateOfMention(table, columns);
  const fate = fateOfOwn(ground, table);
  if (fate.action !== 'delete') return fate;
  const certain = isTheirsAlone(ground, reference);
  if (holdsCredentials(table)) return { ...fate, certain, revoke: true, because: 'The rows give access.' };
  // A doctor's patients cascade from the doctor too.
  const mayDescribeOthers = holdsPeople(table) || holdsOtherParties(table) || columnsOf(table).some(looksPersonal);
  if (!certain || onDelete !== 'cascade' || mayDescribeOthers) return fate;
  return { ...fate, certain, because: 'Nothing else refers to the rows.' };
}

function* byKey(ground: Ground, table: Table): Generator<Proposal> {
  const { links, subject } = ground;
  for (const reference of links.from(table).filter(({ target }) => target === subject.table)) {
    const { columns, targetColumns, onDelete, where } = reference;
    const column = columns[targetColumns.indexOf(subject.key.name)];
    if (!column) continue;
    const match = { [column.name]: 'subject' };
    const fate = fateOfReference(ground, reference);
    yield propose(table, evidenceFor(reference), fate, { match, where, declared: onDelete !== undefined });
  }
}

/** The identifiers whose values a column or a JSON path of this name would hold. */
function identifiersFor({ identifiers }: Ground, column: Column): string[] {
  const plain = `_${snake(column.name)}`;
  return Object.entries(identifiers)
    .filter(([, { kind, column: source = '' }]) => {
      if (kind === 'email') return isEmail(column);
      if (isNamedPhone({ name: source }) && isPhone(column)) return true;
      return (kind === 'handle' ? holdsText(column) : stemOf(source)) && plain.endsWith(`_${snake(source)}`);
    })
    .map(([name]) => name);
}

/** What becomes of rows that hold one of the subject's values, and that no key ties to them. */
function fateOfHolder(ground: Ground, table: Table, isList: boolean): Fate {
  const { links } = ground;
  if (holdsOtherParties(table)) return { because: 'The table seems to be about another kind of party.' };
  if (holdsRefusals(table))
    return { because: 'Without such a record they may be contacted again, so it may have to stay.' };
  const isAnothers = isList || links.persons.has(table) || ownersOf(links, table).some(isRequired);
  if (isAnothers) return fateOfMention(table, []);
  const concernsSubjects = (other: Table): boolean => links.from(other).some(({ target }) => links.persons.has(target));
  const dependent = links
    .into(table)
    .find((reference) => reference.table !== table && concernsSubjects(reference.table));
  if (dependent)
    return {
      because: `Any subject's rows in ${dependent.table.label} may depend on these, so they seem to be another kind of party.`,
    };
  return fateOfOwn(ground, table);
}

function* byIdentifier(ground: Ground, table: Table): Generator<Proposal> {
  const sources = Object.values(ground.identifiers).filter((entry) => entry.table === table.label);
  const holders = columnsOf(table).flatMap((column) => {
    if (column.generated || sources.some((entry) => entry.column === column.name)) return [];
    const isKey = primaryKeyOf(table).join() === column.name && column.name === 'id';
    if (isKey && sources.length > 0) return [];
    const named = isKey ? { ...column, name: `${nounOf(table)}_id` } : column;
    return identifiersFor(ground, named).map((name) => ({ column, name }));
  });
  for (const { column, name } of holders) {
    const fate = fateOfHolder(ground, table, column.base.element !== undefined);
    const others = holders
      .filter((other) => other.name === name && other.column !== column)
      .map((other) => other.column);
    const shared =
      fate.owned && others.length > 0 ? ` The rows may also be the record of whoever is in ${listed(others)}.` : '';
    yield propose(table, `${column.name} may hold the subject's ${name}.${shared}`, fate, {
      match: { [column.name]: name },
    });
  }
}

function* byJsonPath(ground: Ground, table: Table): Generator<Proposal> {
  const { samples, subject, staying } = ground;
  for (const column of columnsOf(table).filter(({ generated }) => !generated)) {
    for (const path of samples.jsonPaths.get(column) ?? []) {
      const names = identifiersFor(ground, { ...column, name: path, base: { ...column.base, isText: true } });
      const isKey = stemOf(path) !== undefined || subjectNouns.includes(snake(path)) || snake(path).endsWith('_by');
      if (names.length === 0 && isKey && namesSubject(subject, path)) names.push('subject');
      const evidence = `Some rows have ${path} in ${column.name}. Only the first rows were read, so run \`quietus scan\` for other paths.`;
      const fate = fateOfHolder(ground, table, staying.has(table) || snake(path).endsWith('_ids'));
      for (const name of names) yield propose(table, evidence, fate, { match: { [`${column.name}.${path}`]: name } });
    }
  }
}

/** The rules that find a table's rows by an identifier, with no parent. */
export function directProposals(ground: Ground, table: Table): Proposal[] {
  if (table.kind === 'foreign table') return [];
  return [byKey, byIdentifier, byJsonPath].flatMap((find) => [...find(ground, table)]);
}

export function subjectProposal(ground: Ground): Proposal {
  const { table, key } = ground.subject;
  return propose(table, "The subject's own row.", fateOfOwn(ground, table), { match: { [key.name]: 'subject' } });
}
