import type { Table } from '../../stores/postgres/catalog.ts';
import { directProposals } from './direct.ts';
import { proposeIdentifiers, type DraftIdentifier } from './identifiers.ts';
import type { Ground } from './proposal.ts';

/** One store, with the tables for which the inventory has neither a rule nor an excuse. */
export interface Gap {
  readonly ground: Ground;
  readonly uncovered: ReadonlySet<Table>;
}

export const withIdentifiers = (ground: Ground, added: readonly DraftIdentifier[]): Ground => ({
  ...ground,
  identifiers: { ...ground.identifiers, ...Object.fromEntries(added.map(({ name, entry }) => [name, entry])) },
});

/** Only those that a new table may hold, so that one which someone took out on purpose stays out. */
export function newIdentifiers({ links, subject, identifiers }: Ground, gaps: readonly Gap[]): DraftIdentifier[] {
  const isDeclared = ({ name, entry }: DraftIdentifier): boolean =>
    Object.hasOwn(identifiers, name) ||
    Object.values(identifiers).some(
      ({ table, column, sql }) => table === entry.table && (column === entry.column || sql?.includes(entry.column!)),
    );
  const candidates = proposeIdentifiers(links, subject).filter((candidate) => !isDeclared(candidate));
  const proposals = gaps.flatMap(({ ground, uncovered }) => {
    const widened = withIdentifiers(ground, candidates);
    return [...uncovered].flatMap((table) => directProposals(widened, table));
  });
  const wanted = proposals.flatMap(({ match = {} }) => Object.values(match));
  return candidates.filter(({ name }) => wanted.includes(name));
}
