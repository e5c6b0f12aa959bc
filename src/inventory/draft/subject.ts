import { isUnique, primaryKeyOf, type Catalog, type Column, type Table } from '../../stores/postgres/catalog.ts';
import type { InventoryFile } from '../format.ts';
import { suggest } from '../problem.ts';
import { columnsOf, isEmail, isNamedCreation, isNamedPassword, nounOf, subjectNouns } from './names.ts';

export interface SubjectChoice {
  readonly table: Table;
  readonly key: Column;
  readonly witness: readonly string[];
}

export interface SubjectWish {
  readonly subject?: string;
  readonly key?: string;
}

/** A name that suits people counts for most, then the columns of an account. References settle a tie. */
function guessTable(catalog: Catalog): Table {
  const incoming = Map.groupBy(catalog.foreignKeys, ({ target }) => target);
  const scored = catalog.tables
    .filter(({ kind, isPartition }) => (kind === 'table' || kind === 'partitioned') && !isPartition)
    .map((table) => {
      const rank = subjectNouns.indexOf(nounOf(table).split('_').at(-1)!);
      const signs = [isEmail, isNamedPassword].filter((isSign) => columnsOf(table).some(isSign)).length;
      const fit = Number(rank >= 0) * 3 + signs;
      return { table, fit, rank, references: incoming.get(table)?.length ?? 0 };
    })
    .filter(({ fit }) => fit > 0);
  const keyed = scored.filter(({ table }) => primaryKeyOf(table).length === 1);
  const [best] = (keyed.length > 0 ? keyed : scored).toSorted(
    (a, b) =>
      b.fit - a.fit || b.references - a.references || a.rank - b.rank || a.table.label.length - b.table.label.length,
  );
  if (!best) throw new Error('No table looks like one of accounts. Name it with --subject.');
  return best.table;
}

function namedTable({ byName }: Catalog, name: string): Table {
  const table = byName.get(name);
  if (table?.kind === 'table' || table?.kind === 'partitioned') return table;
  if (table) throw new Error(`${name} is a ${table.kind}. Give --subject the table behind it.`);
  throw new Error(`There is no table named ${name}. ${suggest(name, byName.keys(), 'Spell it as the catalog does.')}`);
}

function keyOf(table: Table, name?: string): Column {
  const primary = primaryKeyOf(table);
  const unique = table.columns.has('id') && isUnique(table, ['id']) ? 'id' : undefined;
  const key = table.columns.get(name ?? (primary.length === 1 ? primary[0] : unique) ?? '');
  if (key) return key;
  if (name === undefined) throw new Error(`${table.label} has no key of one column. Name a unique one with --key.`);
  const remedy = suggest(name, table.columns.keys(), 'Spell it as the catalog does.');
  throw new Error(`${table.label} has no column named ${name}. ${remedy}`);
}

export function chooseSubject(catalog: Catalog, wish: SubjectWish): SubjectChoice {
  const table = wish.subject === undefined ? guessTable(catalog) : namedTable(catalog, wish.subject);
  const created = columnsOf(table).find(
    (column) => /^(timestamp|date)/.test(column.base.name) && isNamedCreation(column),
  );
  return { table, key: keyOf(table, wish.key), witness: created ? [created.name] : [] };
}

export function subjectOf(catalog: Catalog, { subject }: InventoryFile): SubjectChoice {
  const table = namedTable(catalog, subject.table);
  return { table, key: keyOf(table, subject.key), witness: subject.witness ?? [] };
}
