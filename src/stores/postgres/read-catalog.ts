import type { BaseType, Catalog, Column, ForeignKey, Index, Table } from './catalog.ts';
import type { Connection } from './connection.ts';
import { raw } from './sql.ts';

const relations = `
  select c.*, n.nspname from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.oid >= 16384 and c.relkind in ('r', 'p', 'm', 'v', 'f') and c.relpersistence <> 't'
    and n.nspname not in ('quietus', 'information_schema', 'pg_catalog')`;

const namesOf = (table: string, numbers: string): string => `
  array(select attname from unnest(${numbers}) with ordinality k(number, position)
        join pg_attribute on attrelid = ${table} and attnum = k.number order by position)`;

const actionOf = (letter: string): string => `
  case ${letter} when 'a' then 'no action' when 'r' then 'restrict' when 'c' then 'cascade'
    when 'n' then 'set null' else 'set default' end`;

// PostgreSQL enforces a foreign key through internal triggers on its target.
const keysVersionOf = (table: string): string =>
  `select coalesce(sum(oid::int8), 0)::float8 from pg_trigger where tgrelid = ${table} and tgisinternal`;

const lists = {
  tables: `
    select c.oid::int8, nspname as schema, relname as name, format('%I.%I', nspname, relname) as "sqlName",
      case relkind when 'r' then 'table' when 'p' then 'partitioned' when 'm' then 'materialised view'
        when 'v' then 'view' else 'foreign table' end as kind,
      relispartition as "isPartition", relispopulated as populated, pg_get_partkeydef(c.oid) as "partitionKey",
      array(select inhrelid::int8 from pg_inherits where inhparent = c.oid) as children,
      array(select distinct refobjid::int8 from pg_rewrite w join pg_depend on classid = 'pg_rewrite'::regclass and objid = w.oid
            where ev_class = c.oid and ev_type = '1' and refclassid = 'pg_class'::regclass and refobjid <> c.oid) as reads,
      (${keysVersionOf('c.oid')}) as "keysVersion",
      exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e') as "fromExtension",
      relhasrules or exists (select from pg_trigger where tgrelid = c.oid and not tgisinternal) as "hasTriggers",
      row_security_active(c.oid) as "hidesRows", has_schema_privilege(relnamespace, 'usage') as "canUseSchema",
      has_table_privilege(c.oid, 'select') as "canSelect", has_table_privilege(c.oid, 'delete') as "canDelete",
      pg_has_role(relowner, 'usage') as "isOwned"
    from relations c order by nspname, relname`,
  columns: `
    select attrelid::int8 as "table", attname as name, format_type(atttypid, atttypmod) as type, atttypid::int8 as "typeOid",
      atttypmod as modifier, attnotnull as "notNull", attgenerated <> '' or attidentity = 'a' as generated,
      has_column_privilege(attrelid, attnum, 'update') as "canUpdate"
    from pg_attribute join relations c on c.oid = attrelid where attnum > 0 and not attisdropped order by attrelid, attnum`,
  types: `
    select t.oid::int8, typname as name, format('%I.%I', nspname, typname) as "cast", typcategory as category,
      typbasetype::int8 as "baseOid", typelem::int8 as "elementOid", typtypmod as modifier, typnotnull as "notNull",
      (select json_agg(enumlabel) from pg_enum where enumtypid = t.oid) as labels
    from pg_type t join pg_namespace n on n.oid = typnamespace`,
  indexes: `
    select indrelid::int8 as "table", amname as method, indisunique as "unique", indisprimary as "primary",
      indnullsnotdistinct as "nullsCollide", pg_get_expr(indpred, indrelid) as predicate,
      array(select coalesce((select attname::text from pg_attribute where attrelid = indrelid and attnum = indkey[k - 1]),
                            pg_get_indexdef(indexrelid, k, true))
            from generate_series(1, indnkeyatts) k) as keys
    from pg_index join relations c on c.oid = indrelid join pg_class i on i.oid = indexrelid join pg_am a on a.oid = i.relam
    where indisvalid order by i.relname`,
  foreignKeys: `
    select conname as name, conrelid::int8 as "table", ${namesOf('conrelid', 'conkey')} as columns,
      confrelid::int8 as target, ${namesOf('confrelid', 'confkey')} as "targetColumns",
      ${actionOf('confdeltype')} as "onDelete", ${actionOf('confupdtype')} as "onUpdate"
    from pg_constraint where contype = 'f' and conparentid = 0 order by conname, conrelid`,
  functions: `select distinct proname as name from pg_proc where oid >= 16384 and provolatile <> 'i' and prolang not in (12, 13)`,
};

interface TypeRow extends Pick<BaseType, 'name' | 'cast' | 'labels'> {
  oid: number;
  category: string;
  baseOid: number;
  elementOid: number;
  modifier: number;
  notNull: boolean;
}
type ColumnRow = Omit<Column, 'base' | 'maxLength'> & { table: number; typeOid: number; modifier: number };
type TableRow = Omit<Table, 'label' | 'columns' | 'indexes' | 'descendants' | 'sourceOids'> & {
  children: number[];
  reads: number[];
};

interface CatalogRows {
  role: string;
  tables: TableRow[];
  columns: ColumnRow[];
  types: TypeRow[];
  indexes: (Index & { table: number })[];
  foreignKeys: (Omit<ForeignKey, 'table' | 'target'> & { table: number; target: number })[];
  functions: { name: string }[];
}

// One statement, so that every list comes from one snapshot.
const catalogQuery = `
  with relations as materialized (${relations})
  select quote_ident(current_user) as role, ${Object.entries(lists)
    .map(([name, query]) => `(select coalesce(json_agg(entry), '[]') from (${query}) entry) as "${name}"`)
    .join(', ')}`;

// Any DDL or GRANT writes a new version of one of these rows. VACUUM and ANALYZE do not.
const versionQuery = `
  with relations as materialized (select oid, xmin from pg_class where oid >= 16384 and relpersistence <> 't' and relkind not in ('t', 'S'))
  select concat_ws(' ', current_user, (select oid from pg_database where datname = current_database()), ${[
    'relations',
    'pg_attribute where attnum > 0 and attrelid = any (array(select oid from relations))',
    'pg_constraint where conrelid = any (array(select oid from relations))',
    'pg_trigger where tgrelid = any (array(select oid from relations))',
    'pg_enum',
  ]
    .map((rows) => `(select count(*) || ':' || coalesce(sum(xmin::text::int8), 0) from ${rows})`)
    .join(', ')}) as version`;

/** Changes whenever the schema does, and costs far less than reading it. */
export async function readCatalogVersion(connection: Connection): Promise<string> {
  const [row] = await connection.promptly<{ version: string }>(versionQuery);
  connection.schemaVersion = row!.version;
  return row!.version;
}

/** Whether the foreign keys into these tables are still those of the catalog. Sure once the tables are locked. */
export async function keysAreUnchanged(connection: Connection, tables: readonly Table[]): Promise<boolean> {
  const family = [...new Set(tables.flatMap((table) => [table, ...table.descendants]))];
  const query = raw(keysVersionOf(`any ('{${family.map(({ oid }) => oid).join()}}')`));
  return (await connection.value(query)) === family.reduce((sum, { keysVersion }) => sum + keysVersion, 0);
}

function describeColumn({ typeOid, modifier, ...row }: ColumnRow, types: Map<number, TypeRow>): Column {
  const chain = (oid: number): TypeRow[] => {
    const type = types.get(oid)!;
    return type.baseOid ? [type, ...chain(type.baseOid)] : [type];
  };
  const baseOf = (oid: number): BaseType => {
    const { name, cast, labels, category, elementOid } = chain(oid).at(-1)!;
    return { name, cast, labels, isText: category === 'S', element: category === 'A' ? baseOf(elementOid) : undefined };
  };
  const base = baseOf(typeOid);
  const limit = Math.max(modifier, ...chain(typeOid).map((type) => type.modifier));
  const notNull = row.notNull || chain(typeOid).some((type) => type.notNull);
  // A character type's modifier counts its four-byte header.
  return { ...row, base, notNull, maxLength: base.isText && limit > 0 ? limit - 4 : null };
}

function buildTables(rows: CatalogRows): Map<number, Table> {
  const types = new Map(rows.types.map((type) => [type.oid, type]));
  const columns = Map.groupBy(rows.columns, ({ table }) => table);
  const indexes = Map.groupBy(rows.indexes, ({ table }) => table);
  const byOid = new Map(rows.tables.map((row) => [row.oid, row]));
  const tables = new Map<number, Table>();
  const sourcesOf = (reads: readonly number[]): number[] => {
    const found = new Set(reads);
    for (const oid of found) for (const next of byOid.get(oid)?.reads ?? []) found.add(next);
    return [...found];
  };
  const build = ({ children, reads, ...row }: TableRow): Table =>
    tables.getOrInsertComputed(row.oid, () => {
      const direct = children.flatMap((oid) => byOid.get(oid) ?? []).map(build);
      return {
        ...row,
        sourceOids: sourcesOf(reads),
        label: row.schema === 'public' ? row.name : `${row.schema}.${row.name}`,
        columns: new Map(columns.get(row.oid)?.map((column) => [column.name, describeColumn(column, types)])),
        indexes: indexes.get(row.oid) ?? [],
        descendants: [...new Set(direct.flatMap((child) => [child, ...child.descendants]))],
        hasTriggers: row.hasTriggers || direct.some((child) => child.hasTriggers),
      };
    });
  return new Map(rows.tables.map((row) => [row.oid, build(row)]));
}

export async function readCatalog(connection: Connection): Promise<Catalog> {
  const [rows] = (await connection.script<CatalogRows>(catalogQuery)) as [CatalogRows];
  const byOid = buildTables(rows);
  const tables = [...byOid.values()];
  return {
    role: rows.role,
    tables,
    byName: new Map([
      ...tables.map((table) => [table.label, table] as const),
      ...tables.map((table) => [`${table.schema}.${table.name}`, table] as const),
    ]),
    foreignKeys: rows.foreignKeys.flatMap((key) => {
      const [table, target] = [byOid.get(key.table), byOid.get(key.target)];
      return table && target ? [{ ...key, table, target }] : [];
    }),
    readingFunctions: new Set(rows.functions.map(({ name }) => name)),
  };
}
