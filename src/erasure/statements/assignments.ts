import { isLink, type Assignment, type Link, type Match, type Rule } from '../../inventory/model.ts';
import { columnOf, type BaseType, type Column } from '../../stores/postgres/catalog.ts';
import { always, and, identifier, join, never, or, sql, unless, type Sql } from '../../stores/postgres/sql.ts';
import type { Operation } from '../plan/operations.ts';
import type { Frame } from './frame.ts';
import { matched, parentKey, parentsOf, someParent } from './matching.ts';
import { asType, differs, newValue } from './new-values.ts';
import { refersTo, scalarIsAmong, textType, without } from './targets.ts';

const isFixed = ({ value }: Assignment): boolean => value.kind !== 'sql' && value.kind !== 'without';

/** Where two rules give one column different values, the first among the siblings wins, or neither would settle. */
function isOverruled(rule: Rule, assignment: Assignment, siblings: readonly Rule[], frame: Frame): Sql {
  const ahead = isFixed(assignment)
    ? siblings.slice(0, siblings.indexOf(rule))
    : siblings.filter((other) => other !== rule);
  const rivals = ahead.filter(({ assignments }) =>
    assignments.some((other) => other.column === assignment.column && isFixed(other)),
  );
  return or(...rivals.map((other) => matched(other, frame)));
}

function changes(rule: Rule, assignment: Assignment, siblings: readonly Rule[], frame: Frame): Sql {
  return and(differs(rule.table, assignment, frame.values), unless(isOverruled(rule, assignment, siblings, frame)));
}

/** Whether a row that the operation's rule matches is not yet clean. */
export function isDirty({ rule, siblings }: Operation, frame: Frame): Sql {
  if (rule.action === 'unlink' && rule.matches.length + rule.links.length > 0) return always;
  return or(...rule.assignments.map((assignment) => changes(rule, assignment, siblings, frame)));
}

function isMatchedItem(rule: Rule, target: Match | Link, frame: Frame): (item: Sql, type?: BaseType) => Sql {
  return (item, type = textType) => {
    if (!isLink(target)) return scalarIsAmong(item, type, target.kind, frame.values.get(target.identifier) ?? []);
    const link = { ...target, path: [], column: { ...target.column, base: type } };
    return someParent(parentsOf(rule, frame), refersTo(link, item, parentKey(target.parentColumn)));
  };
}

/** The assignment applied to what earlier ones have made of the column, so that two rules can each edit one JSON value. */
export function applied(rule: Rule, assignment: Assignment, frame: Frame, sofar?: Sql): Sql {
  const { column, value } = assignment;
  if (value.kind === 'without') {
    const from = sofar ? identifier('quietus_sofar', column.name) : columnOf(rule.table, column.name);
    return over(asType(without(value.target, from, isMatchedItem(rule, value.target, frame)), column), column, sofar);
  }
  const result = newValue(rule.table, assignment, frame.values);
  return value.kind === 'sql' ? over(result, column, sofar) : result;
}

function over(result: Sql, { name }: Column, sofar?: Sql): Sql {
  return sofar ? sql`(select ${result} from (select ${sofar} as ${identifier(name)}) quietus_sofar)` : result;
}

/** The SET list of an update: its own rule's changes, and those of each sibling that matches the row too. */
export function setList({ rule: own, siblings }: Operation, frame: Frame): Sql {
  const all = siblings.flatMap((rule) => rule.assignments.map((assignment) => ({ rule, assignment })));
  const columns = [...Map.groupBy(all, ({ assignment }) => assignment.column)].map(([column, entries]) => {
    const current = columnOf(own.table, column.name);
    const result = entries.reduce<Sql | undefined>((sofar, { rule, assignment }) => {
      const needed = entries.length > 1 ? changes(rule, assignment, siblings, frame) : always;
      const applies = and(rule === own ? always : matched(rule, frame), needed);
      if (applies === never) return sofar;
      const value = applied(rule, assignment, frame, sofar);
      return applies === always ? value : sql`case when ${applies} then ${value} else ${sofar ?? current} end`;
    }, undefined);
    return result ? [sql`${identifier(column.name)} = ${result}`] : [];
  });
  return join(columns.flat());
}
