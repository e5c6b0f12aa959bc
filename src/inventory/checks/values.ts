import type { Index, Table } from '../../stores/postgres/catalog.ts';
import type { Path } from '../format.ts';
import type { Assignment, Model, Rule } from '../model.ts';
import type { Finding } from '../problem.ts';
import { readFragment } from '../sql-text.ts';

const minUniqueTokenLength = 8;

function columnsOf(table: Table, key: string): string[] {
  return table.columns.has(key) ? [key] : [...readFragment(key).words].filter((word) => table.columns.has(word));
}

export const uniqueIndexesOn = (table: Table, name: string): Index[] =>
  table.indexes.filter(({ unique, keys }) => unique && keys.some((key) => columnsOf(table, key).includes(name)));

function misfit(table: Table, { column, value }: Assignment): [string, string] | undefined {
  if (column.generated) return ['is generated, and cannot be set', 'Set the columns that it is made from.'];
  if (value.kind === 'null' && column.notNull) {
    return ['is NOT NULL, and this rule makes it null', 'Give it another value under `set`, such as a placeholder.'];
  }
  if (value.kind === 'literal' && Array.from(value.value).length > (column.maxLength ?? Infinity)) {
    return [`holds ${column.maxLength} characters, and the value is longer`, 'Shorten the value.'];
  }
  if (value.kind !== 'placeholder') return undefined;
  if (!column.base.isText) return [`is ${column.type}, and a placeholder is text`, 'Use a literal, null or { sql }.'];
  const needed = uniqueIndexesOn(table, column.name).length > 0 ? minUniqueTokenLength : 1;
  return value.length < needed
    ? [`leaves no room for a token of ${needed} characters`, 'Shorten the placeholder.']
    : undefined;
}

/** A constant is sure to collide when it fills a whole unique key, and may collide when it fills a part. */
function collision(table: Table, all: readonly Assignment[], { column }: Assignment): 'harm' | 'advice' | undefined {
  const weights = uniqueIndexesOn(table, column.name).flatMap(({ keys, predicate, nullsCollide }) => {
    const kindOf = (name: string): string | undefined => all.find((other) => other.column.name === name)?.value.kind;
    const isConstant = (name: string): boolean =>
      kindOf(name) === 'literal' || (nullsCollide && kindOf(name) === 'null');
    const names = keys.flatMap((key) => columnsOf(table, key));
    if (!isConstant(column.name) || names.some((name) => kindOf(name) && !isConstant(name))) return [];
    const coversEveryValue = !predicate || /^\(\S+ IS NOT NULL\)$/.test(predicate);
    if (!coversEveryValue && columnsOf(table, predicate).some(kindOf)) return [];
    return [coversEveryValue && names.every(isConstant) ? 'harm' : 'advice'] as const;
  });
  return weights.includes('harm') ? 'harm' : weights[0];
}

function* checkAssignments(table: Table, assignments: readonly Assignment[], path: Path): Generator<Finding> {
  for (const assignment of assignments) {
    const name = `${table.label}.${assignment.column.name}`;
    const at = { path: [...path, 'set', assignment.column.name], tables: [table.label] };
    const [problem, remedy = ''] = misfit(table, assignment) ?? [];
    if (problem) yield { ...at, weight: 'harm', message: `${name} ${problem}.`, remedy };
    const weight = collision(table, assignments, assignment);
    if (!weight) continue;
    const message = `${name} is in a unique index, so one constant ${weight === 'harm' ? 'fits only one row' : 'may collide'}.`;
    yield { ...at, weight, message, remedy: 'Use { placeholder: "text {}" }, or null.' };
  }
}

const restless = new Set([
  'now',
  'current_timestamp',
  'localtimestamp',
  'clock_timestamp',
  'random',
  'gen_random_uuid',
  'nextval',
]);

function* checkSettling({ table, assignments, path }: Rule): Generator<Finding> {
  for (const { column, value } of assignments) {
    if (value.kind !== 'sql') continue;
    const { words, columns } = value.expression;
    if (words.isDisjointFrom(restless) || words.has('date_trunc') || columns.includes(column.name)) continue;
    yield {
      path: [...path, 'set', column.name],
      tables: [table.label],
      weight: 'harm',
      message: `${table.label}.${column.name} would get a new value each time, so the row would never read as clean.`,
      remedy: `Keep the first value, as in coalesce(${column.name}, now()), or use a placeholder.`,
    };
  }
}

/** An unlink changes a row once, so such a value would stay as it was with the subject still in the array. */
function* checkTallies({ table, assignments, path }: Rule): Generator<Finding> {
  const arrays = assignments.filter(({ column, value }) => value.kind === 'without' && column.base.element);
  for (const { column, value } of assignments) {
    const read = arrays.find((array) => value.kind === 'sql' && value.expression.columns.includes(array.column.name));
    if (!read) continue;
    yield {
      path: [...path, 'set', column.name],
      tables: [table.label],
      weight: 'harm',
      message: `${table.label}.${column.name} would be computed while ${read.column.name} still holds the subject.`,
      remedy: `Set it in a \`recompute\` on ${table.label}, which runs after the change.`,
    };
  }
}

function* checkWitness({ subject }: Model, { table, assignments, path }: Rule): Generator<Finding> {
  for (const { column } of table === subject?.table ? assignments : []) {
    if (!subject?.witness.includes(column)) continue;
    yield {
      path: [...path, 'set', column.name],
      tables: [table.label],
      weight: 'harm',
      message: `${table.label}.${column.name} is the witness, so it must never change.`,
      remedy: 'Keep the column, or choose another witness.',
    };
  }
}

/** New values that the catalog alone shows to be impossible. */
export function checkValues(model: Model): Finding[] {
  return [...model.rules, ...model.retention].flatMap((rule) => [
    ...checkAssignments(rule.table, rule.assignments, rule.path),
    ...checkSettling(rule),
    ...checkTallies(rule),
    ...checkWitness(model, rule),
    ...rule.recomputes.flatMap(({ table, assignments }, index) => [
      ...checkAssignments(table, assignments, [...rule.path, 'recompute', index]),
    ]),
  ]);
}
