import { primaryKeyOf, type Column, type Table } from '../../stores/postgres/catalog.ts';
import { quote } from '../../stores/postgres/sql.ts';
import { discriminatorOf, isRequired, namesSubject, type Reference } from './links.ts';
import {
  columnsOf,
  holdsAccounts,
  holdsCredentials,
  holdsOtherParties,
  isEmail,
  listed,
  nounOf,
  snake,
  stemOf,
  subjectNouns,
} from './names.ts';
import { isOwner, type Ground, type Proposal } from './proposal.ts';

type Fate = Pick<Proposal, 'action' | 'basis' | 'owned' | 'revoke' | 'certain'> & { readonly because?: string };

/** What becomes of rows that are the subject's own. */
export function fateOfOwn({ staying }: Ground, table: Table): Fate {
  if (table.kind === 'materialised view') return { action: 'refresh', certain: true };
  if (!staying.has(table)) return { action: 'delete', owned: true };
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

export function evidenceFor({ columns, target, onDelete }: Reference): string {
  if (!onDelete) return `${listed(columns)} has no foreign key, but is named like a reference to ${target.label}.`;
  return `${listed(columns)} refers to ${target.label}${onDelete === 'no action' ? '' : ` (on delete ${onDelete})`}.`;
}

function fateOfReference(ground: Ground, reference: Reference): Fate {
  const { links, subject } = ground;
  const { table, columns, onDelete } = reference;
  if (!isOwner(links, subject, reference)) return fateOfMention(table, columns);
  const fate = fateOfOwn(ground, table);
  const isPlainlyTheirs = columns.some(({ name }) => [nounOf(subject.table), 'user'].includes(stemOf(name) ?? ''));
  if (fate.action !== 'delete' || !isPlainlyTheirs || !onDelete || links.into(table).length > 0) return fate;
  if (holdsCredentials(table)) return { ...fate, certain: true, revoke: true, because: 'The rows give access.' };
  return onDelete === 'cascade' ? { ...fate, certain: true, because: 'Nothing else refers to the rows.' } : fate;
}

function* byKey(ground: Ground, table: Table): Generator<Proposal> {
  const { links, subject } = ground;
  for (const reference of links.from(table).filter(({ target }) => target === subject.table)) {
    const column = reference.columns[reference.targetColumns.indexOf(subject.key.name)];
    if (!column) continue;
    const fate = fateOfReference(ground, { ...reference, columns: [column] });
    const match = { [column.name]: 'subject' };
    yield propose(table, evidenceFor(reference), fate, { match, declared: reference.onDelete !== undefined });
  }
}

function* byType(ground: Ground, table: Table): Generator<Proposal> {
  const { subject, links } = ground;
  const spellings = new Set(
    [nounOf(subject.table), snake(subject.table.name)].map((name) => name.replaceAll('_', '_?')),
  );
  for (const column of columnsOf(table)) {
    const type = discriminatorOf(table, column);
    if (!type || links.from(table).some(({ columns }) => columns.includes(column))) continue;
    const where = `${quote(type.name)}::text ~* '(^|\\W)(${[...spellings].join('|')})$'`;
    const evidence = `${column.name} may refer to any table, and ${type.name} says which. Confirm the spelling in \`where\`, and add a child rule for each other type that is the subject's.`;
    yield propose(table, evidence, fateOfOwn(ground, table), { match: { [column.name]: 'subject' }, where });
  }
}

/** The identifier whose values a column or a JSON path of this name would hold. */
function identifierFor({ identifiers }: Ground, column: Column): string | undefined {
  const plain = `_${snake(column.name)}`;
  return Object.entries(identifiers).find(([, { kind, column: source = '' }]) =>
    kind === 'email' ? isEmail(column) : (kind === 'handle' || stemOf(source)) && plain.endsWith(`_${snake(source)}`),
  )?.[0];
}

function* byIdentifier(ground: Ground, table: Table): Generator<Proposal> {
  const { identifiers, subject, links } = ground;
  for (const column of table === subject.table ? [] : columnsOf(table)) {
    const isKey = primaryKeyOf(table).join() === column.name && column.name === 'id';
    const name = identifierFor(ground, isKey ? { ...column, name: `${nounOf(table)}_id` } : column);
    if (!name || identifiers[name]!.table === table.label) continue;
    const [evidence, match] = [`${column.name} may hold the subject's ${name}.`, { [column.name]: name }];
    const hasOwner = links.from(table).some((reference) => isOwner(links, subject, reference) && isRequired(reference));
    if (holdsOtherParties(table)) {
      yield propose(table, evidence, { because: 'The table seems to be about another kind of party.' }, { match });
    } else if (hasOwner || column.base.element) {
      const fate: Fate = { action: 'unlink', because: "The rows may be other people's." };
      yield propose(table, evidence, table.kind === 'materialised view' ? fateOfOwn(ground, table) : fate, { match });
    } else yield propose(table, evidence, fateOfOwn(ground, table), { match });
  }
}

function* byJsonPath(ground: Ground, table: Table): Generator<Proposal> {
  const { jsonPaths, subject, staying } = ground;
  for (const column of columnsOf(table)) {
    for (const path of jsonPaths.get(column) ?? []) {
      const leaf = { ...column, name: path, base: { ...column.base, isText: true } };
      const isKey = stemOf(path) !== undefined || subjectNouns.includes(snake(path)) || snake(path).endsWith('_by');
      const name = identifierFor(ground, leaf) ?? (isKey && namesSubject(subject, path) ? 'subject' : undefined);
      if (!name) continue;
      const evidence = `Some rows have ${path} in ${column.name}. Only the first rows were read, so run \`quietus scan\` for other paths.`;
      const fate: Fate =
        table === subject.table || staying.has(table) ? { action: 'unlink' } : fateOfOwn(ground, table);
      yield propose(table, evidence, fate, { match: { [`${column.name}.${path}`]: name } });
    }
  }
}

/** The rules that find a table's rows by an identifier, with no parent. */
export function directProposals(ground: Ground, table: Table): Proposal[] {
  if (table.kind === 'foreign table') return [];
  return [byKey, byType, byIdentifier, byJsonPath].flatMap((find) => [...find(ground, table)]);
}

export function subjectProposal({ subject: { table, key }, staying }: Ground): Proposal {
  const fate: Fate = staying.has(table)
    ? { action: 'redact', because: 'Rows that stay refer to it, so it stays too, without what tells who they were.' }
    : { action: 'delete' };
  return propose(table, "The subject's own row.", fate, { owned: true, match: { [key.name]: 'subject' } });
}
