import * as fc from 'fast-check';

/** A schema, its rows and an inventory, as plain data. Table 0 holds the people, and the subject is its row 1. */
export interface World {
  tables: { keyType: 'int' | 'text' | 'uuid'; partitioned: boolean; references: Reference[]; rows: Row[] }[];
  rules: Rule[];
}
interface Reference {
  target: number;
  /** Null where there is no foreign key. */
  onDelete: 'no action' | 'restrict' | 'cascade' | 'set null' | null;
}
export interface Row {
  id: number;
  flag: boolean | null;
  note: string | null;
  refs: (number | null)[];
}
export interface Rule {
  table: number;
  /** The reference that it matches on, or null for the subject's own row. */
  column: number | null;
  action: 'delete' | 'unlink' | 'redact' | 'retain';
  where: 'flag' | 'not flag' | null;
  scope: string;
  children: Rule[];
}

const rowsPerTable = 5;

function rulesFor(pick, tables, target: number, depth: number, retained: boolean): Rule[] {
  const columns = tables.flatMap(({ references }, table) =>
    references.flatMap((reference, column) => (reference.target === target ? [{ table, column }] : [])),
  );
  return columns.flatMap((at) =>
    Array.from({ length: pick(depth === 0 ? [1, 1, 1, 2] : [0, 1, 1, 1]) }, () => {
      const others = retained || depth === 0 ? ['redact', 'retain'] : ['redact'];
      const action =
        at.table === 0 ? 'unlink' : pick(['delete', 'delete', 'delete', 'unlink', 'unlink', 'unlink', ...others]);
      const nests = depth < 2 && (action === 'delete' || pick([true, false, false]));
      const children = nests
        ? rulesFor(pick, tables, at.table, depth + 1, action === 'retain' && (retained || depth === 0))
        : [];
      return {
        ...at,
        action,
        where: pick([null, null, null, null, null, 'flag', 'not flag']),
        scope: pick(['a', 'b', 'c']),
        children,
      };
    }),
  );
}

export const worlds: fc.Arbitrary<World> = fc.gen().map((generate) => {
  const pick = (options) => options[generate(() => fc.noBias(fc.nat(options.length - 1)))];
  const shuffle = (rules: Rule[]) =>
    rules
      .map((rule) => ({ rule, at: pick([0, 1, 2, 3, 4, 5]) }))
      .toSorted((a, b) => a.at - b.at)
      .map(({ rule }) => ({ ...rule, children: shuffle(rule.children) }));
  const numbers = Array.from({ length: pick([2, 3, 4]) }, (_, index) => index);
  const ids = Array.from({ length: rowsPerTable }, (_, index) => index + 1);
  const tables = numbers.map((number) => {
    const targets = [
      ...(number === 0 ? [] : [0]),
      ...Array.from({ length: pick(number === 0 ? [0, 0, 1] : [0, 1, 1, 2]) }, () => pick(numbers)),
    ];
    const references = targets.map((target) => ({
      target,
      onDelete: pick(['no action', 'no action', 'restrict', 'cascade', 'set null', null]),
    }));
    const rows = ids.map((id) => ({
      id,
      flag: pick([true, false, null]),
      note: 'secret',
      refs: references.map(() => pick([1, 1, null, ...ids])),
    }));
    return { keyType: pick(['int', 'text', 'uuid']), partitioned: pick([false, false, true]), references, rows };
  });
  const own = {
    table: 0,
    column: null,
    action: pick(['delete', 'delete', 'redact']),
    where: null,
    scope: 'a',
    children: [],
  };
  return { tables, rules: shuffle([own, ...rulesFor(pick, tables, 0, 0, false)]) };
});

export const keyOf = (type: string, id: number): string =>
  type === 'uuid' ? `00000000-0000-4000-8000-00000000000${id}` : String(id);

export function schemaOf({ tables }: World): string {
  const literal = (table, id) => (id === null ? 'null' : `'${keyOf(tables[table].keyType, id)}'`);
  const creations = tables.map(({ keyType, partitioned, references, rows }, table) => {
    const columns = references.map(({ target }, column) => `, r${column} ${tables[target].keyType}`).join('');
    const partitions = [0, 1].map(
      (part) => `create table t${table}_${part} partition of t${table} for values with (modulus 2, remainder ${part});`,
    );
    const values = rows.map(
      ({ id, flag, refs }) =>
        `(${[literal(table, id), `${flag}`, "'secret'", ...refs.map((ref, at) => literal(references[at].target, ref))].join()})`,
    );
    return `create table t${table} (id ${keyType} primary key, flag boolean, note text${columns}) ${partitioned ? `partition by hash (id); ${partitions.join('')}` : ';'}
      insert into t${table} values ${values.join()};`;
  });
  const keys = tables.flatMap(({ references }, table) =>
    references.map(({ target, onDelete }, column) =>
      onDelete ? `alter table t${table} add foreign key (r${column}) references t${target} on delete ${onDelete};` : '',
    ),
  );
  return [...creations, ...keys].join('\n');
}

export function inventoryOf({ tables, rules }: World): object {
  const entryOf = ({ table, column, action, where, children }: Rule, source = 'subject') => ({
    table: `t${table}`,
    match: { [column === null ? 'id' : `r${column}`]: source },
    action,
    where: where ?? undefined,
    ...(action === 'retain' && { basis: 'Law' }),
    ...(action === 'redact' && {
      set: { note: null },
      keep: ['flag', ...tables[table].references.map((_, at) => `r${at}`)],
    }),
    children: children.map((child) => entryOf(child, 'parent.id')),
  });
  const scopes = [...Map.groupBy(rules, ({ scope }) => scope)].map(([name, group]) => [
    name,
    { rules: group.map((rule) => entryOf(rule)) },
  ]);
  return { version: 1, subject: { table: 't0', key: 'id' }, scopes: Object.fromEntries(scopes) };
}
