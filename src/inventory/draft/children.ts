import { isUnique, type Table } from '../../stores/postgres/catalog.ts';
import { quote } from '../../stores/postgres/sql.ts';
import { evidenceFor, fateOfMention, fateOfOwn, fateOfReference, propose, type Fate } from './direct.ts';
import { isRequired, type Reference } from './links.ts';
import { columnsOf, holdsDetails, holdsOtherParties, listed, looksPersonal } from './names.ts';
import { isOwner, ownersOf, type Ground, type Proposal } from './proposal.ts';

// The paths through a dense schema are too many to write out. What lies past these bounds is drafted with no match.
const maxDepth = 10;
const maxVisitsPerTable = 3;

const tied = (own: readonly string[], parents: readonly string[]): Record<string, string> =>
  Object.fromEntries(own.map((name, at) => [name, `parent.${parents[at]}`]));

const namesIn = ({ columns }: Reference): string[] => columns.map(({ name }) => name);

function referringChild(ground: Ground, reference: Reference, parentGoes: boolean): Proposal | undefined {
  const { links, subject, staying } = ground;
  const { table, columns, target, targetColumns, onDelete, where } = reference;
  const child = (fate: Fate): Proposal =>
    propose(table, evidenceFor(reference), fate, {
      match: tied(namesIn(reference), targetColumns),
      where,
      declared: onDelete !== undefined,
    });
  if (target === subject.table && targetColumns.includes(subject.key.name)) return undefined;
  if (links.persons.has(target)) return child(fateOfReference(ground, reference));
  const isAnothers = links.persons.has(table) || table === target || ownersOf(links, table).length > 0;
  if (!parentGoes) return isAnothers ? undefined : child(fateOfPart(ground, table));
  const outlives =
    isAnothers || staying.has(table) || onDelete === 'set null' || columns.some(({ base }) => base.element);
  if (outlives && !isRequired(reference)) return child(fateOfMention(table, columns));
  if (links.persons.has(table)) return undefined;
  const because = "The rows may be other people's, but cannot outlive their parent. To spare them, redact the parent.";
  return child({ ...fateOfOwn(ground, table), ...(isAnothers && { because }) });
}

/** What becomes of the parts of a row that stays, such as the lines of an invoice. */
function fateOfPart(ground: Ground, table: Table): Fate {
  const fate = fateOfOwn(ground, table);
  if (fate.action !== 'delete') return fate;
  return { action: 'retain', owned: true, basis: 'Part of a record that stays', because: 'Their parent stays.' };
}

/** True of a row that nothing but the subject's own row refers to. */
function unshared({ links, subject }: Ground, target: Table): string {
  const others = links.into(target).filter(({ onDelete }) => onDelete);
  const tests = others.map(({ table, columns, targetColumns }) => {
    const joins = columns.map(
      ({ name }, at) => `other.${quote(name)} = ${quote(target.name)}.${quote(targetColumns[at]!)}`,
    );
    const owner = links
      .from(table)
      .find(
        (reference) =>
          reference.target === subject.table &&
          isOwner(links, reference) &&
          reference.targetColumns.join() === subject.key.name,
      );
    const key = table === subject.table ? subject.key : owner?.columns[0];
    if (key) joins.push(`(other.${quote(key.name)}::text = any (:subject)) is not true`);
    return `not exists (select from ${table.sqlName} other where ${joins.join(' and ')})`;
  });
  return tests.join(' and ');
}

/** A row that the subject's row points at, such as an address. */
function pointedChild(ground: Ground, reference: Reference): Proposal | undefined {
  const { links } = ground;
  const { table, target, columns, targetColumns } = reference;
  const isPersonal = columnsOf(target).some(looksPersonal);
  const isTheirsAlone = isUnique(table, namesIn(reference));
  if (
    reference.where ||
    links.persons.has(target) ||
    holdsOtherParties(target) ||
    !(isPersonal || holdsDetails(target))
  )
    return undefined;
  if (ownersOf(links, target).some(isRequired)) return undefined;
  const where = isTheirsAlone ? '' : unshared(ground, target);
  const because = where ? 'Others may use the same row, which `where` then spares.' : undefined;
  const fate = { action: 'redact', owned: isTheirsAlone, because } as const;
  return propose(target, `The subject's ${listed(columns)} points at this row.`, fate, {
    match: tied(targetColumns, namesIn(reference)),
    where: where || undefined,
  });
}

/** The rules for rows that are reached through the subject's own rows of this table. */
export function childrenOf(ground: Ground, { table, action }: Pick<Proposal, 'table' | 'action'>): Proposal[] {
  const { links } = ground;
  return [
    ...links.into(table).map((reference) => referringChild(ground, reference, action === 'delete')),
    ...(links.persons.has(table) ? links.from(table) : []).map((reference) => pointedChild(ground, reference)),
  ].filter((child) => child !== undefined);
}

/** Gives each proposal its children, level by level, so that a table is drafted in full where it is nearest. */
export function addChildren(ground: Ground, roots: readonly Proposal[]): void {
  const visits = new Map<Table, number>();
  const queue = roots.map((proposal) => ({ proposal, above: [] as Table[] }));
  for (const { proposal, above } of queue) {
    const { table, owned } = proposal;
    const seen = visits.get(table) ?? 0;
    if (!owned || above.includes(table) || above.length >= maxDepth || seen >= maxVisitsPerTable) continue;
    visits.set(table, seen + 1);
    proposal.children.push(...childrenOf(ground, proposal));
    queue.push(...proposal.children.map((child) => ({ proposal: child, above: [...above, table] })));
  }
}
