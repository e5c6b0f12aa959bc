import { isUnique, primaryKeyOf, type Column, type Table } from '../../stores/postgres/catalog.ts';
import type { IdentifierEntry } from '../format.ts';
import { closureOf, type Links } from './links.ts';
import {
  columnsOf,
  holdsDetails,
  holdsOtherParties,
  isEmail,
  isNamedHandle,
  isNamedOwn,
  isPhone,
  listed,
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
  id: 'It is unique, and looks like another ID of theirs.',
};

/** `inviter_login` is someone else's, and `new_username` may be. */
const isAboutAnother = ({ name }: Column): boolean =>
  /(^|_)(by|inviter|referrer|manager|parent|guardian|spouse|partner|emergency|pending|unconfirmed|new|change)(_|$)/.test(
    snake(name),
  );

const isKey = (table: Table, column: Column): boolean =>
  table.indexes.some(({ unique, keys }) => unique && keys.length === 1 && keys[0] === column.name);

const isOwn = (table: Table, column: Column): boolean => isNamedOwn(column, [nounOf(table), ...primaryKeyOf(table)]);

/**
 * One column at most: one person's landline may be another's only number, and sharing is noticed within a column.
 * A shared number blocks a case, so one that is not unique is worth having only where it may lead to more rows.
 */
function phoneOf({ tables }: Links, table: Table): Column | undefined {
  const own = columnsOf(table).filter((column) => isPhone(column) && isOwn(table, column));
  const leadsOn = (): boolean =>
    tables.some((other) => other !== table && !holdsOtherParties(other) && columnsOf(other).some(isPhone));
  const likeliest = own.find(({ name }) => /mobile|cell/i.test(name)) ?? own[0];
  return own.find((column) => isKey(table, column)) ?? (likeliest && leadsOn() ? likeliest : undefined);
}

function phoneReason(table: Table, column: Column): string {
  const others = columnsOf(table).filter((other) => other !== column && isPhone(other));
  const rest = others.length > 0 ? ` Left out, since they may be other people's too: ${listed(others)}.` : '';
  return `It looks like their phone number. It is compared exactly, and blocks a case if two accounts have it in this column.${rest}`;
}

function kindOf(links: Links, table: Table, column: Column): IdentifierEntry['kind'] | undefined {
  if (isEmail(column)) return isOwn(table, column) ? 'email' : undefined;
  if (isPhone(column)) return column === phoneOf(links, table) ? 'handle' : undefined;
  if (!isKey(table, column) || isAboutAnother(column)) return undefined;
  if (column.base.isText && isNamedHandle(column)) return 'handle';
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
      const kind = column === by ? undefined : kindOf(links, table, column);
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
      found.set(name, { name, entry, reason: isPhone(column) ? phoneReason(table, column) : reasons[kind] });
    }
  }
  return [...found.values()];
}
