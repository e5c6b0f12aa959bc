import type { Table } from '../../stores/postgres/catalog.ts';
import { closureOf } from './links.ts';
import {
  columnsOf,
  holdsPeople,
  isOpaque,
  listed,
  looksPersonal,
  nounOf,
  personNouns,
  snake,
  stemOf,
} from './names.ts';
import type { Ground, Proposal } from './proposal.ts';

export const withDescendants = (proposals: readonly Proposal[]): Proposal[] =>
  proposals.flatMap((proposal) => [proposal, ...withDescendants(proposal.children)]);

function doubtsAbout({ links }: Ground, table: Table, near: ReadonlySet<Table>): string[] {
  const references = links.from(table);
  const columns = columnsOf(table).filter(
    (column) => !references.some((other) => !other.where && other.columns.includes(column)),
  );
  const personal = columns.filter(looksPersonal);
  const opaque = columns.filter((column) => isOpaque(column) && !personal.includes(column));
  const loose = columns.filter(({ name }) => {
    const stem = stemOf(name);
    return stem ? stem !== nounOf(table) : personNouns.includes(snake(name)) || snake(name).endsWith('_by');
  });
  const leads = references.map(({ target }) => target).filter((target) => near.has(target));
  return [
    (table.kind === 'materialised view' || table.kind === 'foreign table') &&
      `It is a ${table.kind}, filled from elsewhere.`,
    personal.length > 0 && `These columns look personal: ${listed(personal)}.`,
    opaque.length > 0 && `These columns could hold anything: ${listed(opaque)}.`,
    loose.length > 0 && `These columns refer to something unknown: ${listed(loose)}.`,
    leads.length > 0 && `It refers to ${listed(leads)}, where the subject may have rows.`,
    holdsPeople(table) && 'Its name suggests people, or a record of what they did.',
  ].filter((doubt) => doubt !== false);
}

export interface Leftovers {
  readonly doubtful: Proposal[];
  readonly harmless: Table[];
}

/** Sorts the tables that no rule reaches. A wrong `ignore` would hide a leak for good, so any doubt is enough to ask. */
export function sortLeftovers(
  ground: Ground,
  tables: readonly Table[],
  ruled: readonly Pick<Proposal, 'table' | 'action' | 'owned'>[],
): Leftovers {
  const owned = ruled.filter((rule) => rule.owned).map(({ table }) => table);
  const near = closureOf(owned, (table) => ground.links.into(table).map((reference) => reference.table));
  for (const { table, action } of ruled) if (action === 'redact') near.add(table);
  const leftovers: Leftovers = { doubtful: [], harmless: [] };
  for (const table of tables) {
    const doubts = doubtsAbout(ground, table, near);
    if (doubts.length === 0) leftovers.harmless.push(table);
    else leftovers.doubtful.push({ table, reason: `No match was found. ${doubts.join(' ')}`, children: [] });
  }
  return leftovers;
}
