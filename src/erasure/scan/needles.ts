import { isJson, type Column } from '../../stores/postgres/catalog.ts';
import { never, or, parameter, raw, sql, type Sql } from '../../stores/postgres/sql.ts';
import type { Captured } from '../run.ts';

/** How to recognise the values of one identifier. */
export interface Needle {
  readonly identifier: string;
  /** Some value is a short number, which anything else could equal by chance. */
  readonly mayCoincide: boolean;
  readonly hasUuid: boolean;
  /** Whether a JSON entry is one of those numbers under another table's name, as in `"shop_id": 7`. */
  readonly isChance?: (key: Sql, value: Sql) => Sql;
  readonly isIn: (text: Sql) => Sql;
  /** A cheap test of a whole JSON text, which every document that holds a value passes. */
  readonly mayBeInJson: (text: Sql) => Sql;
}

const isShortNumber = (value: string): boolean => /^-?\d{1,9}$/.test(value);

/** Whether the value is unlikely to turn up by chance inside longer text. */
const isDistinctive = (value: string): boolean => value.length >= 8 && !isShortNumber(value);

const escaped = (value: string): string => value.replaceAll(/[!-/:-@[-`{-~]/g, '\\$&');

/** ann@example.com is neither in joann@example.com nor in ann@example.com.au. */
function bounded(value: string, kind: Captured['kind']): string {
  return kind === 'email'
    ? `(?<![[:alnum:]_+-]|[[:alnum:]][.])${escaped(value)}(?![.-]?[[:alnum:]])`
    : `(?<![[:alnum:]])${escaped(value)}(?![[:alnum:]])`;
}

const containing = (values: readonly string[]): Sql =>
  parameter(
    values.map((value) => `%${escaped(value)}%`),
    'text[]',
  );

/** `otherNouns` are names under which a number is something else's key. */
export function needleOf(
  identifier: string,
  kind: Captured['kind'],
  values: readonly string[],
  otherNouns: readonly string[],
): Needle {
  const numbers = values.filter(isShortNumber);
  const otherKeys = otherNouns.map((noun) => noun.replaceAll('_', '')).flatMap((noun) => [noun, `${noun}id`]);
  const isChance: Needle['isChance'] = (key, value) =>
    sql`${value} = any (${parameter(numbers, 'text[]')}) and translate(lower(${key}), '_', '') = any (${parameter(otherKeys, 'text[]')})`;
  const inText = values.flatMap((value) => {
    if (kind === 'email' || isDistinctive(value)) return [value];
    return kind === 'handle' ? [`@${value}`] : [];
  });
  const whole = parameter(values, 'text[]');
  const rough = containing(inText);
  const roughInJson = containing(values.map((value) => JSON.stringify(value).slice(1, -1)));
  const exact = parameter(
    inText.map((value) => bounded(value, kind)),
    'text[]',
  );
  return {
    identifier,
    mayCoincide: numbers.length > 0,
    isChance: numbers.length > 0 ? isChance : undefined,
    hasUuid: values.some((value) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)),
    mayBeInJson: (text) => sql`${text} ilike any (${roughInJson})`,
    // The regular expression costs far more than LIKE, so it only confirms.
    isIn: (text) =>
      or(
        sql`${text} = any (${whole})`,
        inText.length > 0 ? sql`case when ${text} ilike any (${rough}) then ${text} ~* any (${exact}) end` : never,
      ),
  };
}

// A column's own collation may be one under which patterns are not allowed.
const asText = (value: Sql): Sql => sql`((${value})::text collate "default")`;

function inJson(needle: Needle, document: Sql): Sql {
  const [node, text] = [raw('quietus_node'), raw('quietus_text')];
  const nodes = sql`jsonb_path_query(to_jsonb(${document}), 'strict $.**') ${node}`;
  const object = sql`case jsonb_typeof(${node}) when 'object' then ${node} end`;
  const hits = sql`(select count(*) from ${nodes}, lateral (
      select ${node} #>> '{}' where jsonb_typeof(${node}) in ('string', 'number')
      union all select jsonb_object_keys(${object})
    ) quietus_leaf (${text}) where ${needle.isIn(asText(text))})`;
  const isChance = needle.isChance?.(raw('quietus_entry.key'), raw('quietus_entry.value'));
  const chances = isChance
    ? sql`(select count(*) from ${nodes}, jsonb_each_text(${object}) quietus_entry where ${isChance})`
    : raw('0');
  return sql`case when ${needle.mayBeInJson(asText(sql`to_jsonb(${document})`))} then ${hits} > ${chances} end`;
}

/** Whether `value`, of the column's type, holds the needle. It is `never` for a type that is not searched. */
export function holdsNeedle(needle: Needle, column: Column, value: Sql): Sql {
  const { name, isText, element } = column.base;
  if (isJson(column) || element || name === 'hstore') return inJson(needle, value);
  return isText || name === 'xml' || (name === 'uuid' && needle.hasUuid) ? needle.isIn(asText(value)) : never;
}
