import { isUnique, type Column, type Table } from '../../stores/postgres/catalog.ts';
import type { IdentifierEntry } from '../format.ts';
import { closureOf, type Links } from './links.ts';
import {
  columnsOf,
  holdsDetails,
  holdsOtherParties,
  isEmail,
  isNamedHandle,
  isPhone,
  nounOf,
  snake,
  stemOf,
} from './names.ts';
import { isOwner } from './proposal.ts';
import type { SubjectChoice } from './subject.ts';

export interface DraftIdentifier {
  readonly name: string;
  readonly entry: IdentifierEntry;
  readonly reason: string;
}

const reasons = {
  email: 'It looks like their address. If it may be unverified, add a `where`, or it could belong to someone else.',
  handle: 'It is unique, and looks like a name or number by which they are known.',
  phone:
    'It looks like their phone number. It is compared exactly, and a number that two accounts share blocks a case.',
  id: 'It is unique, and looks like another ID of theirs.',
};

/** `inviter_email` is someone else's, and `unconfirmed_email` may be. */
const isAboutAnother = ({ name }: Column): boolean =>
  /(^|_)(by|inviter|referrer|manager|parent|guardian|emergency|pending|unconfirmed|new|change)(_|$)/.test(snake(name));

/** A household shares a number, which blocks a case. That is worth it only where a number may lead to more rows. */
const hasPhonesBeyond = ({ tables }: Links, table: Table): boolean =>
  tables.some((other) => other !== table && !holdsOtherParties(other) && columnsOf(other).some(isPhone));

function kindOf(links: Links, table: Table, column: Column): IdentifierEntry['kind'] | undefined {
  if (isEmail(column)) return 'email';
  if (isPhone(column) && hasPhonesBeyond(links, table)) return 'handle';
  if (!table.indexes.some(({ unique, keys }) => unique && keys.length === 1 && keys[0] === column.name))
    return undefined;
  if (isPhone(column) || (column.base.isText && isNamedHandle(column))) return 'handle';
  return stemOf(column.name) || column.base.name === 'uuid' ? 'id' : undefined;
}

/** The values in the subject's row, and in rows that extend it, by which other tables may know the person. */
export function proposeIdentifiers(links: Links, subject: SubjectChoice): DraftIdentifier[] {
  const reached = closureOf([subject.table], (table) => links.into(table).map((reference) => reference.table));
  const uses = Map.groupBy(links.tables.flatMap(columnsOf), ({ name }) => name);
  const owned = links
    .into(subject.table)
    .filter((reference) => reference.onDelete && reference.targetColumns.join() === subject.key.name)
    .filter((reference) => isOwner(links, reference))
    .map(({ table, columns }) => ({ table, by: columns[0]! }));
  const found = new Map<string, DraftIdentifier>();
  for (const { table, by } of [{ table: subject.table, by: subject.key }, ...owned]) {
    const isSubject = table === subject.table;
    for (const column of columnsOf(table)) {
      const kind = column === by || isAboutAnother(column) ? undefined : kindOf(links, table, column);
      const target = links.from(table).find(({ columns }) => columns.includes(column))?.target;
      const isBinding = !target || (!isSubject && !reached.has(target));
      const isOwnKey = links.into(table).some(({ targetColumns }) => targetColumns.includes(column.name));
      const isUsedElsewhere = stemOf(column.name) && uses.get(column.name)!.length > 1 && !isOwnKey;
      const extendsSubject =
        kind === 'id' ? isUsedElsewhere : holdsDetails(table) && (kind === 'email' || isUnique(table, [by.name]));
      const plain = kind === 'email' ? 'email' : snake(column.name);
      const name =
        kind === 'email' && found.has(plain) ? snake(`${isSubject ? '' : nounOf(table)} ${column.name}`) : plain;
      if (!kind || !isBinding || !(isSubject || extendsSubject)) continue;
      if (found.has(name) || name === 'subject' || !/^[a-z]\w*$/.test(name)) continue;
      const entry = { kind, table: table.label, column: column.name, match: { [by.name]: 'subject' } };
      found.set(name, { name, entry, reason: reasons[isPhone(column) ? 'phone' : kind] });
    }
  }
  return [...found.values()];
}
