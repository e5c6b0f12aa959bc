import { primaryKeyOf, type Table } from '../../stores/postgres/catalog.ts';
import type { IdentifierEntry, RuleEntry } from '../format.ts';
import { isRequired, type Links, type Reference } from './links.ts';
import { holdsGroups, holdsPeople, nounOf, ownerNouns, roleNouns, snake, stemOf } from './names.ts';
import type { Samples } from './samples.ts';
import type { SubjectChoice } from './subject.ts';

/** What is known of one store while its rules are drafted. */
export interface Ground {
  readonly subject: SubjectChoice;
  readonly links: Links;
  readonly identifiers: Readonly<Record<string, IdentifierEntry>>;
  readonly samples: Samples;
  /** The tables whose rows probably have to stay: accounting records, and the rows that those cannot do without. */
  readonly staying: ReadonlySet<Table>;
}

/** A rule as it is drafted. */
export interface Proposal {
  readonly table: Table;
  readonly reason: string;
  /** The likeliest action. There is none when the table may as well be ignored. */
  readonly action?: Exclude<RuleEntry['action'], 'undecided' | 'block'>;
  /** No one needs to be asked. */
  readonly certain?: boolean;
  /** The rows are the subject's own, and do not merely mention them. */
  readonly owned?: boolean;
  /** It follows a foreign key. */
  readonly declared?: boolean;
  readonly match?: Readonly<Record<string, string>>;
  readonly where?: string;
  readonly basis?: string;
  readonly revoke?: boolean;
  readonly children: Proposal[];
}

/** Whether the reference says whose row this is, as `author_id` does and `approved_by` does not. */
export function isOwner(links: Links, reference: Reference): boolean {
  const { table, columns, target, where } = reference;
  if (!links.persons.has(target) || table === target || (holdsGroups(table) && !holdsPeople(table))) return false;
  if (columns.some(({ base }) => base.element)) return false;
  const stems = columns.map(({ name }) => stemOf(name) ?? snake(name));
  if (stems.some((stem) => stem === nounOf(target) || ownerNouns.includes(stem))) return true;
  if (columns.every(({ name }) => primaryKeyOf(table).includes(name))) return true;
  if (stems.some((stem) => stem.split('_').some((word) => word === 'by' || roleNouns.includes(word)))) return false;
  if (where) return !links.persons.has(table);
  const isOnly = links
    .from(table)
    .every((other) => other === reference || other.where || !links.persons.has(other.target));
  return isOnly && isRequired(reference);
}

/** The references that give the table's rows an owner of their own. */
export const ownersOf = (links: Links, table: Table): Reference[] =>
  links.from(table).filter((reference) => !reference.where && isOwner(links, reference));
