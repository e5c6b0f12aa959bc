import { isExpression, type Model, type Rule, type Template } from '../../inventory/model.ts';
import { columnOf, relation, type Table } from '../../stores/postgres/catalog.ts';
import { always, and, join, never, or, parameter, sql, unless, type Sql } from '../../stores/postgres/sql.ts';
import { bound, type Frame } from './frame.ts';
import { isMarked } from './marks.ts';
import { anyRule, heldRows, isRelinked, matched } from './matching.ts';
import { scalarIsAmong } from './targets.ts';

/** The key or prefix that the row names. Null if a column in the template is null or empty. */
export function nameOf(table: Table, { pieces }: Template): Sql {
  const texts = pieces.map((piece) => {
    if (typeof piece === 'string') return parameter(piece, 'text');
    return sql`nullif(${isExpression(piece) ? bound(piece) : columnOf(table, piece.name)}::text, '')`;
  });
  return sql`(${join(texts, ' || ')})`;
}

/** The name together with its store and kind, as marks record it. */
export const placeOf = (table: Table, template: Template): Sql =>
  sql`(${parameter(`${template.store} ${template.kind} `, 'text')} || ${nameOf(table, template)})`;

/** Whether the row names objects that have not been dealt with. */
export function hasUnpurged({ table, templates }: Rule, frame: Frame): Sql {
  const kind = frame.reading ? 'released' : 'purged';
  return or(
    ...templates.map((template) => {
      const name = placeOf(table, template);
      return and(sql`${name} is not null`, unless(isMarked(frame, { kind, table, name })));
    }),
  );
}

export interface Naming {
  /** The PostgreSQL store of the table. */
  readonly store: string;
  readonly table: Table;
  readonly template: Template;
}

/** Every way in which a row can name an object of this store. */
export function namingsOf(model: Model, objectStore: string): Naming[] {
  const all = [...model.rules, ...model.retention].flatMap(({ store, table, templates }) =>
    templates.filter((template) => template.store === objectStore).map((template) => ({ store, table, template })),
  );
  return [
    ...new Map(
      all.map((naming) => [`${naming.store} ${naming.table.oid} ${naming.template.signature}`, naming]),
    ).values(),
  ];
}

/** What the template's first column could be in a row that gives this name, so that its index can serve. */
function firstColumnValues({ pieces }: Template, name: string): string[] {
  const [start, , next] = pieces as [string, unknown, string];
  const rest = name.slice(start.length);
  if (pieces.length === 3) return [rest.slice(0, rest.length - next.length)];
  return Array.from(rest, (_, end) => end + 1)
    .filter((end) => rest.startsWith(next, end))
    .map((end) => rest.slice(0, end));
}

/** An array of those of the names that some row gives which is staying with its owner. Undefined if no row could. */
export function namesKept({ table, template }: Naming, frame: Frame, candidates: readonly string[]): Sql | undefined {
  const [start, column] = template.pieces;
  const end = template.pieces.at(-1);
  const names = candidates.filter(
    (name) => typeof start !== 'string' || (name.startsWith(start) && name.endsWith(end as string)),
  );
  if (names.length === 0) return undefined;
  const indexed =
    column === undefined || typeof column === 'string' || isExpression(column)
      ? always
      : scalarIsAmong(columnOf(table, column.name), column.base, 'id', [
          ...new Set(names.flatMap((name) => firstColumnValues(template, name))),
        ]);
  const purging = [...frame.plan.model.rules, ...frame.plan.model.retention].filter(({ templates }) =>
    templates.some(({ signature }) => signature === template.signature),
  );
  // A row that has been given to someone else is theirs, and so is whatever they have put under its key.
  const isOwnerless = anyRule(table, purging, (rule) => (rule.action === 'delete' ? never : unless(isRelinked(rule))));
  const released = and(isMarked(frame, { kind: 'released', table, name: placeOf(table, template) }), isOwnerless);
  const isMatched = anyRule(table, frame.plan.rules, (rule) => (purging.includes(rule) ? matched(rule, frame) : never));
  const leaving = and(or(isMatched, released), unless(heldRows(table, frame)));
  const name = nameOf(table, template);
  return sql`array(select distinct ${name} from ${relation(table)}
    where ${and(indexed, sql`${name} = any (${parameter(names, 'text[]')})`, unless(leaving))})`;
}
