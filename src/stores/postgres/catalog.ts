import { identifier, type Sql } from './sql.ts';

/** A type with its domains peeled off. */
export interface BaseType {
  /** As in pg_type, such as `int8`. */
  readonly name: string;
  /** As in a cast, with no length. */
  readonly cast: string;
  readonly isText: boolean;
  readonly labels: readonly string[] | null;
  readonly element?: BaseType;
}

export interface Column {
  readonly name: string;
  /** As declared, such as `character varying(40)`. */
  readonly type: string;
  readonly base: BaseType;
  readonly maxLength: number | null;
  readonly notNull: boolean;
  readonly generated: boolean;
  readonly canUpdate: boolean;
}

export interface Index {
  /** Column names, or expressions as PostgreSQL prints them. */
  readonly keys: readonly string[];
  readonly method: string;
  readonly unique: boolean;
  readonly primary: boolean;
  readonly nullsCollide: boolean;
  readonly predicate: string | null;
}

export interface Table {
  readonly oid: number;
  readonly schema: string;
  readonly name: string;
  /** As an inventory spells it. */
  readonly label: string;
  /** As a person would type it in SQL. */
  readonly sqlName: string;
  readonly kind: 'table' | 'partitioned' | 'materialised view' | 'view' | 'foreign table';
  readonly columns: ReadonlyMap<string, Column>;
  readonly indexes: readonly Index[];
  /** Partitions and inheriting tables, at any depth. */
  readonly descendants: readonly Table[];
  /** For a view, the relations that it reads, at any depth. */
  readonly sourceOids: readonly number[];
  readonly isPartition: boolean;
  /** Such as `RANGE (created_at)`. */
  readonly partitionKey: string | null;
  readonly fromExtension: boolean;
  readonly populated: boolean;
  /** Triggers or rewrite rules of the application's, which may undo what a statement reports. */
  readonly hasTriggers: boolean;
  /** Changes when a foreign key into the table is added or replaced. */
  readonly keysVersion: number;
  readonly hidesRows: boolean;
  readonly canUseSchema: boolean;
  readonly canSelect: boolean;
  readonly canDelete: boolean;
  readonly isOwned: boolean;
}

export type ReferentialAction = 'no action' | 'restrict' | 'cascade' | 'set null' | 'set default';

export interface ForeignKey {
  readonly name: string;
  readonly table: Table;
  readonly columns: readonly string[];
  readonly target: Table;
  readonly targetColumns: readonly string[];
  readonly onDelete: ReferentialAction;
  readonly onUpdate: ReferentialAction;
}

export interface Catalog {
  /** The connected role, as a person would type it in SQL. */
  readonly role: string;
  /** By label, and by schema.name. */
  readonly byName: ReadonlyMap<string, Table>;
  readonly tables: readonly Table[];
  readonly foreignKeys: readonly ForeignKey[];
  /** The application's functions that may read tables. */
  readonly readingFunctions: ReadonlySet<string>;
}

export const covers = (outer: Table, inner: Table): boolean => outer === inner || outer.descendants.includes(inner);

/** Whether a row can be in both. */
export const overlap = (a: Table, b: Table): boolean => covers(a, b) || covers(b, a);

export const spreads = (action: ReferentialAction): boolean => action !== 'no action' && action !== 'restrict';

export const primaryKeyOf = (table: Table): readonly string[] =>
  table.indexes.find(({ primary }) => primary)?.keys ?? [];

export const isUnique = (table: Table, columns: readonly string[]): boolean =>
  table.indexes.some(
    ({ unique, keys, predicate }) => unique && !predicate && keys.every((key) => columns.includes(key)),
  );

export const isJson = ({ base }: Column): boolean => base.name === 'json' || base.name === 'jsonb';

/** In every statement a table goes by its own name, as the inventory's SQL expects. */
export const relation = (table: Table): Sql => identifier(table.schema, table.name);

export const columnOf = (table: Table, column: string): Sql => identifier(table.name, column);
