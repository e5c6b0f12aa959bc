import { isExpression, namesOf, sourceColumnsOf, type Identifier, type Model } from '../../inventory/model.ts';
import { columnOf, overlap, relation, type Table } from '../../stores/postgres/catalog.ts';
import { always, and, never, or, parameter, raw, sql, unless, type Sql } from '../../stores/postgres/sql.ts';
import { bound, type Values } from './frame.ts';
import { holdsValues } from './matching.ts';
import { differs } from './new-values.ts';
import { holdsAny, normalised, textsAt } from './targets.ts';

const value = raw('quietus_source.value');

/** Whether one of these columns holds what an erasure writes there, such as "deleted" or a ghost's key. */
function writtenByErasure(model: Model, table: Table, columns: readonly string[], whole: boolean): Sql {
  const assignments = [...model.rules, ...model.retention]
    .filter((rule) => overlap(rule.table, table))
    .flatMap((rule) => rule.assignments.map((assignment) => ({ ...assignment, same: rule.table === table })))
    .filter(({ column }) => columns.includes(column.name))
    .filter(({ value: written, column, same }) => {
      if (written.kind !== 'sql') return written.kind === 'literal' || written.kind === 'placeholder';
      // An edit that leaves a document as it is says nothing about the parts of it that it does not touch.
      return same && (whole || !written.expression.columns.includes(column.name));
    });
  return or(...assignments.map((assignment) => unless(differs(table, assignment))));
}

/** A row's values for the identifier, as a subquery whose column is `value`. */
function rowValues(model: Model, source: Identifier): { from: Sql; genuine: Sql } {
  const { table, kind, source: origin } = source;
  const text = isExpression(origin)
    ? sql`${bound(origin)}::text`
    : textsAt(origin, columnOf(table, origin.column.name));
  const whole = !isExpression(origin) && origin.column.base.isText;
  return {
    from: sql`(select ${normalised(text, kind)} as value) quietus_source`,
    genuine: and(sql`${value} ~ '\\S'`, unless(writtenByErasure(model, table, sourceColumnsOf(source), whole))),
  };
}

const passes = ({ where }: Identifier, values: Values): Sql => (where ? bound(where, values) : always);

const isTheirs = (source: Identifier, values: Values): Sql => and(holdsValues(source, values), passes(source, values));

/** An array of the values that the subject's rows hold now. */
export function currentValues(model: Model, source: Identifier, values: Values, limit: number): Sql {
  const { from, genuine } = rowValues(model, source);
  return sql`array(select distinct ${value} from ${relation(source.table)}, lateral ${from}
    where ${and(isTheirs(source, values), genuine)} limit ${parameter(limit, 'int')})`;
}

function holdsOneOf({ table, kind, source }: Identifier, wanted: readonly string[]): Sql {
  const exactly = sql`${value} = any (${parameter(wanted, 'text[]')})`;
  return isExpression(source)
    ? exactly
    : and(holdsAny(source, columnOf(table, source.column.name), kind, wanted), exactly);
}

/** An array of those among `wanted` that a row of another account holds. A row that is linked to no one is no account. */
export function sharedValues(model: Model, source: Identifier, values: Values, wanted: readonly string[]): Sql {
  const { table, matches } = source;
  if (matches.length === 0) return raw("'{}'::text[]");
  const owned = and(...matches.map(({ column }) => sql`${columnOf(table, column.name)} is not null`));
  const anothers = and(
    owned,
    unless(holdsValues(source, values)),
    unless(writtenByErasure(model, table, namesOf(matches), true)),
  );
  return sql`array(select distinct ${value} from ${relation(table)}, lateral ${rowValues(model, source).from}
    where ${and(holdsOneOf(source, wanted), passes(source, values), anothers)})`;
}

/** An array of the values by which the rows that hold `wanted` are matched: the way back towards the subject. */
export function ownersOf(model: Model, source: Identifier, wanted: readonly string[]): Sql {
  const [match] = source.matches;
  if (!match) return raw("'{}'::text[]");
  const owner = normalised(textsAt(match, columnOf(source.table, match.column.name)), match.kind);
  return sql`array(select distinct ${owner} from ${relation(source.table)}, lateral ${rowValues(model, source).from}
    where ${and(holdsOneOf(source, wanted), passes(source, new Map()))} limit 100)`;
}

/** Whether the row is the source of a value that has not been stored yet. */
export function holdsUnstored(model: Model, source: Identifier, values: Values, stored: readonly string[]): Sql {
  const { from, genuine } = rowValues(model, source);
  const theirs = isTheirs(source, values);
  if (theirs === never) return never;
  return and(
    theirs,
    sql`exists (select from ${from} where ${genuine} and ${value} <> all (${parameter(stored, 'text[]')}))`,
  );
}
