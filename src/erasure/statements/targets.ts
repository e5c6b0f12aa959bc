import { isIP } from 'node:net';
import type { Link, Match, Target } from '../../inventory/model.ts';
import { isJson, type BaseType } from '../../stores/postgres/catalog.ts';
import { join, never, parameter, raw, sql, type Sql } from '../../stores/postgres/sql.ts';

const integerOf = (bits: number) => (value: string) =>
  /^(0|-?[1-9]\d{0,18})$/.test(value) && BigInt.asIntN(bits, BigInt(value)) === BigInt(value);

/** Which values a type can hold, so that the rest can be left out and the cast never fails. */
const holds: Record<string, (value: string) => boolean> = {
  int2: integerOf(16),
  int4: integerOf(32),
  int8: integerOf(64),
  numeric: (value) => /^-?(0|[1-9]\d{0,999})(\.\d{1,999})?$/.test(value),
  uuid: (value) => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(value),
  bytea: (value) => /^\\x([\da-f]{2})*$/i.test(value),
  macaddr: (value) => /^[\da-f]{2}(:[\da-f]{2}){5}$/i.test(value),
  inet: (value) =>
    isIP(value.replace(/(?<=\.\d+)\/([12]?\d|3[0-2])$|(?<=:[\da-f]*)\/(\d\d?|1[01]\d|12[0-8])$/i, '')) > 0 &&
    !value.includes('%'),
};

const arrays = new WeakMap<readonly string[], Map<string, Sql>>();

/** A replay has thousands of values, so each list is spelt out once, and sent once however often a statement uses it. */
function arrayOf(values: readonly string[], cast: string, items = (): readonly string[] => values): Sql {
  return arrays.getOrInsert(values, new Map()).getOrInsertComputed(cast, () => {
    const quoted = items().map((item) => `"${item.replaceAll(/["\\]/g, '\\$&')}"`);
    return parameter(`{${quoted.join()}}`, `${cast}[]`);
  });
}

const textArray = (values: readonly string[]): Sql => arrayOf(values, 'text');

/** The values as an array of the type itself, which is what lets an index serve. Undefined for a type not known here. */
function typedArray(type: BaseType, values: readonly string[]): Sql | undefined {
  const fits = type.isText
    ? (): boolean => true
    : type.labels
      ? (value: string) => type.labels!.includes(value)
      : holds[type.name];
  return fits && arrayOf(values, type.cast, () => values.filter(fits));
}

/** The form in which a value is stored and compared. */
export const normalised = (text: Sql, kind: Match['kind']): Sql =>
  kind === 'email' ? sql`lower(btrim(${text}))` : text;

const isPosition = (segment: string): boolean => /^\d+$/.test(segment);

const jsonAt = (column: Sql, path: readonly string[]): Sql =>
  path.length === 0 ? sql`${column}::jsonb` : sql`(${column}::jsonb #> ${textArray(path)})`;

/** A set-returning expression for the one or many values at a target, as text. */
export function textsAt({ column, path }: Target, value: Sql): Sql {
  if (isJson(column)) return sql`jsonb_path_query(${jsonAt(value, path)}, 'lax $[*]') #>> '{}'`;
  return column.base.element ? sql`unnest(${value})::text` : sql`${value}::text`;
}

/** Containment can use a GIN index. It takes four documents: a string or a number, alone or in a list. */
function jsonHolds(value: Sql, path: readonly string[], documentsFrom: (documents: (text: Sql) => Sql) => Sql): Sql {
  const fixed = path.findLastIndex(isPosition) + 1;
  const keys = path.slice(fixed).map((key) => parameter(key, 'text'));
  const nest = (leaf: Sql): Sql => keys.reduceRight((inner, key) => sql`jsonb_build_object(${key}, ${inner})`, leaf);
  const documents = (text: Sql): Sql => {
    const number = sql`case when ${text} ~ '^-?(0|[1-9][0-9]*)([.][0-9]+)?$' then ${text}::jsonb else to_jsonb(${text}) end`;
    const leaves = [sql`to_jsonb(${text})`, number].flatMap((leaf) => [leaf, sql`jsonb_build_array(${leaf})`]);
    return sql`array[${join(leaves.map(nest))}]`;
  };
  return sql`${jsonAt(value, path.slice(0, fixed))} @> any (${documentsFrom(documents)})`;
}

const isAmong = (text: Sql, kind: Match['kind'], values: readonly string[]): Sql =>
  sql`${normalised(text, kind)} = any (${textArray(values)})`;

/** Whether one value of this type, or one element of an array of it, is among the values. */
export function scalarIsAmong(value: Sql, type: BaseType, kind: Match['kind'], values: readonly string[]): Sql {
  const typed = kind === 'email' ? undefined : typedArray(type, values);
  const asText = isAmong(sql`${value}::text`, kind, values);
  if (!typed) return asText;
  return type.name === 'citext' ? sql`(${value} = any (${typed}) and ${asText})` : sql`${value} = any (${typed})`;
}

const jsonNumber = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/** `@>` and `&&` try each value on each row. With more than this, as in a replay, reading the table costs less. */
const maxValuesByIndex = 250;

/** As `holdsAny`, by looking each of the row's items up in a hash of the values. */
function holdsAnyOfMany({ column, path }: Target, value: Sql, kind: Match['kind'], values: readonly string[]): Sql {
  const item = raw('quietus_item');
  const { element } = column.base;
  if (element)
    return sql`exists (select from unnest(${value}) ${item} where ${scalarIsAmong(item, element, kind, values)})`;
  const documents = arrayOf(values, 'jsonb', () =>
    values.flatMap((text) => [JSON.stringify(text), ...(jsonNumber.test(text) ? [text] : [])]),
  );
  return sql`exists (select from jsonb_path_query(${jsonAt(value, path)}, 'lax $[*]') ${item} where ${item} = any (${documents}))`;
}

/** Whether the target holds one of the values. `value` is the target's column. */
export function holdsAny(target: Target, value: Sql, kind: Match['kind'], values: readonly string[]): Sql {
  const { column, path } = target;
  const { element } = column.base;
  if (values.length === 0) return never;
  if (!element && !isJson(column)) return scalarIsAmong(value, column.base, kind, values);
  if (kind !== 'email' && values.length > maxValuesByIndex) return holdsAnyOfMany(target, value, kind, values);
  if (kind !== 'email' && isJson(column)) {
    const each = raw('quietus_value');
    return jsonHolds(
      value,
      path,
      (documents) => sql`array(select unnest(${documents(each)}) from unnest(${textArray(values)}) ${each})`,
    );
  }
  const typed = kind !== 'email' && element?.name !== 'citext' && element && typedArray(element, values);
  if (typed) return sql`${value}::${raw(element.cast)}[] && ${typed}`;
  return sql`exists (select from (select ${textsAt(target, value)} as text) quietus_item where ${isAmong(raw('quietus_item.text'), kind, values)})`;
}

const numbers = new Set(['int2', 'int4', 'int8', 'numeric']);

const comparable = (a: BaseType, b: BaseType): boolean =>
  a.name === b.name || (numbers.has(a.name) && numbers.has(b.name));

/** Whether the child's column, `value`, refers to the parent's column, `key`. */
export function refersTo({ column, path, parentColumn }: Link, value: Sql, key: Sql): Sql {
  const [own, theirs] = [column.base, parentColumn.base];
  if (isJson(column))
    return sql`(${key} is not null and ${jsonHolds(value, path, (documents) => documents(sql`(${key}::text)`))})`;
  if (own.element) {
    const keys = theirs.element ? key : sql`array[${key}]`;
    return own.element.name === (theirs.element ?? theirs).name
      ? sql`${value} && ${keys}`
      : sql`${value}::text[] && ${keys}::text[]`;
  }
  const alike = comparable(own, theirs.element ?? theirs);
  if (theirs.element) return alike ? sql`${value} = any (${key})` : sql`${value}::text = any (${key}::text[])`;
  return alike ? sql`${value} = ${key}` : sql`${value}::text = ${key}::text`;
}

/** The array or JSON value `value` without the items for which `isMatch` holds. It is given an item and its type. */
export function without({ column, path }: Target, value: Sql, isMatch: (item: Sql, type?: BaseType) => Sql): Sql {
  const items = (list: Sql): Sql => sql`${list} with ordinality quietus_list (item, position)`;
  const item = raw('quietus_list.item');
  if (column.base.element) {
    const survives = sql`(${isMatch(item, column.base.element)}) is not true`;
    return sql`array(select ${item} from ${items(sql`unnest(${value})`)} where ${survives} order by position)`;
  }
  const [whole, found, at] = [sql`${value}::jsonb`, jsonAt(value, path), textArray(path)];
  const rest = sql`(select coalesce(jsonb_agg(${item} order by position), '[]') from ${items(sql`jsonb_array_elements(${found})`)}
    where (${isMatch(sql`(${item} #>> '{}')`)}) is not true)`;
  if (path.length === 0) return sql`case when jsonb_typeof(${whole}) = 'array' then ${rest} end`;
  // Removing a position would shift the items behind it.
  const removed = isPosition(path.at(-1)!) ? sql`jsonb_set(${whole}, ${at}, 'null')` : sql`${whole} #- ${at}`;
  return sql`case when jsonb_typeof(${found}) = 'array' then jsonb_set(${whole}, ${at}, ${rest}) else ${removed} end`;
}

export const textType: BaseType = { name: 'text', cast: 'text', isText: true, labels: null };
