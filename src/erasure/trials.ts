import type { Path } from '../inventory/format.ts';
import type { Assignment, Model, Rule } from '../inventory/model.ts';
import type { Finding } from '../inventory/problem.ts';
import { columnOf, relation, type Table } from '../stores/postgres/catalog.ts';
import { SqlFailure, type Connection } from '../stores/postgres/connection.ts';
import { sql, type Sql } from '../stores/postgres/sql.ts';
import { bound } from './statements/frame.ts';
import { currentValues } from './statements/identifiers.ts';
import { newValue } from './statements/new-values.ts';
import { nameOf } from './statements/objects.ts';

interface Trial {
  readonly path: Path;
  readonly store: string;
  readonly table: Table;
  readonly what: string;
  readonly statement: Sql;
}

type Place = Pick<Trial, 'path' | 'store' | 'table'>;

const planned = (table: Table, expression: Sql): Sql => sql`explain select ${expression} from ${relation(table)}`;

function* trialsOfValues({ path, store, table }: Place, assignments: readonly Assignment[]): Generator<Trial> {
  for (const assignment of assignments) {
    const { column, value } = assignment;
    const at = {
      store,
      table,
      path: [...path, 'set', column.name],
      what: `The value for ${table.label}.${column.name}`,
    };
    if (value.kind === 'literal') yield { ...at, statement: sql`select ${newValue(table, assignment)}` };
    if (value.kind === 'sql') yield { ...at, statement: planned(table, newValue(table, assignment)) };
  }
}

function* trialsOfRule(rule: Rule): Generator<Trial> {
  const { path, store, table, where, age } = rule;
  const trial = (key: string, statement: Sql): Trial => ({
    store,
    table,
    path: [...path, key],
    what: `The \`${key}\` of ${table.label}`,
    statement,
  });
  if (where)
    yield trial(
      'where',
      sql`explain select ${columnOf(table, 'tableoid')} from ${relation(table)} where ${bound(where)}`,
    );
  if (age) yield trial('after', planned(table, sql`${bound(age.after)} + interval '1 day' <= now()`));
  for (const template of rule.templates)
    yield trial('objects', planned(table, sql`coalesce(${nameOf(table, template)})`));
  yield* trialsOfValues(rule, rule.assignments);
  for (const [index, derived] of rule.recomputes.entries()) {
    yield* trialsOfValues({ store, table: derived.table, path: [...path, 'recompute', index] }, derived.assignments);
  }
}

function* trialsOf(model: Model): Generator<Trial> {
  for (const source of model.identifiers) {
    const { path, store, table, name, where } = source;
    yield {
      path,
      store,
      table,
      what: `The identifier ${name}`,
      statement: sql`explain select ${currentValues(model, source, new Map(), 1)}`,
    };
    if (where)
      yield {
        path,
        store,
        table,
        what: `The identifier ${name}`,
        statement: planned(table, sql`${bound(where)} is true`),
      };
  }
  for (const rule of [...model.rules, ...model.retention]) yield* trialsOfRule(rule);
}

/** Has PostgreSQL plan each piece of the inventory's SQL, and cast each literal. No row is read or written. */
export async function trySql(
  model: Model,
  connectionTo: (store: string) => Connection,
  lacksPrivileges: boolean,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { path, store, table, what, statement } of trialsOf(model)) {
    try {
      await connectionTo(store).rows(statement);
    } catch (error) {
      if (!(error instanceof SqlFailure) || error.code === '55P03') throw error;
      if (error.code === '42501' && lacksPrivileges) continue;
      const message = `${what} does not work: ${error.serverMessage}.`;
      findings.push({
        path,
        weight: 'harm',
        message,
        remedy: `Mend it. In SQL, the table goes by the name ${table.name}.`,
        tables: [table.label],
      });
    }
  }
  return findings;
}
