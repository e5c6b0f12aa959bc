import {
  isUnique,
  primaryKeyOf,
  type Catalog,
  type Column,
  type ReferentialAction,
  type Table,
} from '../../stores/postgres/catalog.ts';
import { columnsOf, isNamedExternal, nounOf, personNouns, snake, stemOf, subjectNouns } from './names.ts';
import { polymorphicIn, targetsOf } from './polymorphic.ts';
import type { Samples } from './samples.ts';
import type { SubjectChoice } from './subject.ts';

/** Columns of one table that refer to another. A partition's are its root's. */
export interface Reference {
  readonly table: Table;
  readonly columns: readonly Column[];
  readonly target: Table;
  readonly targetColumns: readonly string[];
  /** Absent when there is no foreign key, and only the name tells. */
  readonly onDelete?: ReferentialAction;
  /** For a polymorphic reference, the rows in which it refers to this target. */
  readonly where?: string;
}

/** The tables that an inventory must account for, and how they refer to each other. */
export interface Links {
  readonly tables: readonly Table[];
  /** The subject's table, and those that extend it one to one, as `profiles` may extend `users`. */
  readonly persons: ReadonlySet<Table>;
  readonly from: (table: Table) => readonly Reference[];
  readonly into: (table: Table) => readonly Reference[];
}

function declaredReferences({ tables, foreignKeys }: Catalog): Reference[] {
  const roots = tables.filter(({ kind, isPartition }) => kind === 'partitioned' && !isPartition);
  const rootOf = new Map(roots.flatMap((root) => root.descendants.map((partition) => [partition, root])));
  const references = foreignKeys.flatMap(({ columns, targetColumns, onDelete, ...key }) => {
    const [root, target] = [rootOf.get(key.table) ?? key.table, rootOf.get(key.target) ?? key.target];
    // An inheriting table has its parent's columns, though not its foreign keys.
    return [root, ...root.descendants.filter(({ isPartition }) => !isPartition)].map((table) => ({
      table,
      columns: columns.map((name) => table.columns.get(name)!),
      target,
      targetColumns,
      onDelete,
    }));
  });
  const signature = ({ table, columns, target }: Reference): string =>
    JSON.stringify([table.oid, target.oid, columns.map(({ name }) => name)]);
  return [...new Map(references.map((reference) => [signature(reference), reference])).values()];
}

/** `a_b_c`, `b_c` and `c`. */
const endingsOf = (stem: string): string[] => stem.split('_').map((_, at, words) => words.slice(at).join('_'));

/** Whether a column or a JSON path of this name would hold the subject's key. */
export function namesSubject({ table }: SubjectChoice, name: string): boolean {
  if (isNamedExternal({ name })) return false;
  const plain = snake(name);
  const endings = endingsOf(stemOf(name) ?? plain);
  return /_by(_id)?$/.test(plain) || [nounOf(table), ...personNouns].some((noun) => endings.includes(noun));
}

function canHold({ base }: Column, key: Column): boolean {
  const own = base.element ?? base;
  return own.isText || own.name === key.base.name || [own, key.base].every(({ name }) => /^(int|numeric)/.test(name));
}

function referenceTo(target: Table, table: Table, column: Column, subject: SubjectChoice): Reference | undefined {
  const [name = '', ...more] = target === subject.table ? [subject.key.name] : primaryKeyOf(target);
  const key = target.columns.get(name);
  if (!key || more.length > 0 || !canHold(column, key)) return undefined;
  return { table, columns: [column], target, targetColumns: [name] };
}

function namedReference(
  table: Table,
  column: Column,
  byNoun: ReadonlyMap<string, Table[]>,
  subject: SubjectChoice,
): Reference | undefined {
  const stem = stemOf(column.name);
  const namesakes = (stem ? endingsOf(stem) : []).map((noun) => byNoun.get(noun)).find(Boolean) ?? [];
  const named = namesakes.find(({ schema }) => schema === table.schema) ?? namesakes[0];
  const isOwnKey = primaryKeyOf(table).join() === column.name && (named === table || table === subject.table);
  const bySubjectKey = stemOf(subject.key.name) !== undefined && column.name === subject.key.name;
  const guessed =
    (stem || !column.base.isText || snake(column.name).endsWith('_by')) && namesSubject(subject, column.name);
  const target = named ?? (guessed || bySubjectKey ? subject.table : undefined);
  if (!target || isOwnKey || column === subject.key || isNamedExternal(column)) return undefined;
  return referenceTo(target, table, column, subject);
}

const extendsSubject = ({ table, columns, target }: Reference, subject: SubjectChoice): boolean =>
  target === subject.table &&
  endingsOf(nounOf(table)).some((noun) => subjectNouns.includes(noun.replace(/^user(?=.)/, ''))) &&
  isUnique(
    table,
    columns.map(({ name }) => name),
  );

export function linksOf(catalog: Catalog, { typeNames }: Samples, subject: SubjectChoice): Links {
  const tables = catalog.tables.filter((table) => table.kind !== 'view' && !table.isPartition && !table.fromExtension);
  const [declared, polymorphic] = [declaredReferences(catalog), polymorphicIn(catalog)];
  const taken = new Set([...declared.flatMap(({ columns }) => columns), ...polymorphic.map(({ column }) => column)]);
  const byNoun = Map.groupBy(
    tables.filter((table) => primaryKeyOf(table).length > 0),
    nounOf,
  );
  const named = tables.flatMap((table) =>
    columnsOf(table).flatMap((column) =>
      taken.has(column) || column.generated ? [] : (namedReference(table, column, byNoun, subject) ?? []),
    ),
  );
  const typed = polymorphic.flatMap((each) =>
    [...targetsOf(each, typeNames.get(each.column) ?? [], byNoun, subject.table)].flatMap(([target, where]) => {
      const reference = referenceTo(target, each.table, each.column, subject);
      return reference ? [{ ...reference, where }] : [];
    }),
  );
  const all = [...declared, ...named, ...typed].filter(({ table }) => table.kind !== 'foreign table');
  const [from, into] = [Map.groupBy(all, ({ table }) => table), Map.groupBy(all, ({ target }) => target)];
  const extensions = declared.filter((reference) => extendsSubject(reference, subject)).map(({ table }) => table);
  return {
    tables,
    persons: new Set([subject.table, ...extensions]),
    from: (table) => from.get(table) ?? [],
    into: (table) => into.get(table) ?? [],
  };
}

export const isRequired = ({ columns }: Pick<Reference, 'columns'>): boolean =>
  columns.some(({ notNull, base }) => notNull && !base.element);

/** These tables, and all that `next` leads to from them. */
export function closureOf(start: Iterable<Table>, next: (table: Table) => readonly Table[]): Set<Table> {
  const found = new Set(start);
  for (const table of found) for (const other of next(table)) found.add(other);
  return found;
}
