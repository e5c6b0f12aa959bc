import { ignores } from '../../inventory/checks/coverage.ts';
import { holdsPeople, nounOf } from '../../inventory/draft/names.ts';
import type { Model, Rule } from '../../inventory/model.ts';
import { columnOf, overlap, primaryKeyOf, relation, type Column, type Table } from '../../stores/postgres/catalog.ts';
import { SqlFailure, type Connection } from '../../stores/postgres/connection.ts';
import { and, join, never, raw, sql, unless, type Sql } from '../../stores/postgres/sql.ts';
import { capture, knowledgeOf, readableIdentifiers } from '../capture.ts';
import { connectionTo, inSession, requireEveryStore, type Premises, type Session } from '../session.ts';
import { applied } from '../statements/assignments.ts';
import type { Frame } from '../statements/frame.ts';
import { anyRule, matched } from '../statements/matching.ts';
import { holdsNeedle, needleOf, type Needle } from './needles.ts';

/** Where an identifier would still be after an erasure. */
export interface Place {
  readonly store: string;
  readonly table: string;
  readonly column: string;
  readonly identifier: string;
  /** Rows that no rule matches. */
  readonly unmatched: number;
  /** Rows that a rule matches, and leaves with the value in this column. */
  readonly kept: number;
  readonly ignored: boolean;
  readonly mayCoincide: boolean;
}

export interface Scan {
  readonly tables: number;
  readonly places: Place[];
  /** The tables and identifiers that were not searched. */
  readonly gaps: { readonly name: string; readonly reason: string }[];
}

export type Progress = (done: number, total: number, table: string) => void;

/** What the column would hold once the table's own rules had run. */
function afterwards(table: Table, column: Column, rules: readonly Rule[], frame: Frame): Sql {
  return rules
    .filter((rule) => rule.table === table)
    .flatMap((rule) => rule.assignments.filter((each) => each.column === column).map((each) => ({ rule, each })))
    .reduce(
      (sofar, { rule, each }) =>
        sql`case when ${matched(rule, frame)} then ${applied(rule, each, frame, sofar)} else ${sofar} end`,
      columnOf(table, column.name),
    );
}

/** Whether the rule settles the column for the rows that it matches, whatever they hold. */
function settles(rule: Rule, table: Table, column: Column, { identifier }: Needle): boolean {
  if (rule.action === 'delete' || rule.action === 'refresh') return true;
  const isHere = (target: { column: Column }): boolean => target.column.name === column.name;
  // A row that stays linked keeps the ID that links it.
  const links = rule.matches.filter((match) => match.kind === 'id' && match.identifier === identifier);
  if (rule.action !== 'unlink' && [...links, ...rule.links].some((link) => isHere(link) && link.path.length === 0))
    return true;
  return rule.table !== table && rule.assignments.some(isHere);
}

function questionsFor(
  table: Table,
  needles: readonly Needle[],
  frame: Frame,
): { column: Column; needle: Needle; verdict: Sql }[] {
  const rules = frame.plan.rules.filter((rule) => rule.action !== 'block' && overlap(rule.table, table));
  const matchedBy = (some: readonly Rule[]): Sql => anyRule(table, some, (rule) => matched(rule, frame));
  const isMatched = matchedBy(rules);
  return [...table.columns.values()].flatMap((column) =>
    needles.flatMap((needle) => {
      const holds = holdsNeedle(needle, column, columnOf(table, column.name));
      if (holds === never) return [];
      // A generated column follows the columns that it is made from, which are searched themselves.
      const settled = matchedBy(rules.filter((rule) => column.generated || settles(rule, table, column, needle)));
      const stays = and(unless(settled), holdsNeedle(needle, column, afterwards(table, column, rules, frame)));
      const verdict = sql`case when (${holds}) is not true then null when ${unless(isMatched)} then 'unmatched' when ${stays} then 'kept' end`;
      return [{ column, needle, verdict }];
    }),
  );
}

async function scanTable(
  session: Session,
  connection: Connection,
  table: Table,
  needles: readonly Needle[],
  frame: Frame,
): Promise<Place[]> {
  const questions = questionsFor(table, needles, frame);
  if (questions.length === 0) return [];
  // An inheriting table may have more columns, so it gets a pass of its own.
  const rows = sql`${raw(table.kind === 'table' ? 'only ' : '')}${relation(table)}`;
  await connection.script('begin read only');
  try {
    const found = await connection.rows<{ at: number; unmatched: number; kept: number }>(sql`
      select at::int - 1 as at, count(*) filter (where verdict = 'unmatched')::float8 as unmatched,
        count(*) filter (where verdict = 'kept')::float8 as kept
      from (select array[${join(questions.map(({ verdict }) => verdict))}]::text[] as verdicts from ${rows} offset 0) found,
        unnest(verdicts) with ordinality answer (verdict, at)
      where array_remove(verdicts, null) <> '{}' and verdict is not null group by at order by at`);
    return found.map(({ at, unmatched, kept }) => {
      const {
        column,
        needle: { identifier, mayCoincide },
      } = questions[at]!;
      const ignored = ignores(session.inventory, table, column.name);
      return {
        store: connection.store,
        table: table.label,
        column: column.name,
        identifier,
        unmatched,
        kept,
        ignored,
        mayCoincide,
      };
    });
  } finally {
    await connection.tidy('rollback');
  }
}

function obstacleTo({ kind, canSelect, canUseSchema, hidesRows }: Table): string | undefined {
  if (kind === 'foreign table') return 'Its rows are on another server.';
  if (!canSelect || !canUseSchema) return 'The role may not read it.';
  return hidesRows ? 'Row-level security hides rows from the role.' : undefined;
}

/** What rows are called in the tables whose keys have nothing to do with the subject's. */
function otherNouns({ subject, catalogs }: Model): string[] {
  return [...catalogs.values()].flatMap(({ tables, foreignKeys }) => {
    const borrowing = foreignKeys.filter(({ table, columns }) => columns.join() === primaryKeyOf(table).join());
    const related = new Set([subject?.table, ...borrowing.map(({ table }) => table)]);
    return tables
      .filter((table) => primaryKeyOf(table).length === 1 && !related.has(table) && !holdsPeople(table))
      .map(nounOf);
  });
}

async function needlesFor(
  session: Session,
  key: string,
): Promise<Pick<Scan, 'gaps'> & { needles: Needle[]; frame: Frame }> {
  const found = await capture(session, knowledgeOf([], [], [key]));
  const declared = session.inventory.identifiers ?? {};
  const needles = [...found.values]
    .filter(([, values]) => values.length > 0)
    .map(([name, values]) =>
      needleOf(name, declared[name]?.kind ?? 'id', values, name === 'subject' ? otherNouns(session.plan.model) : []),
    );
  const read = new Set(readableIdentifiers(session).map(({ name }) => name));
  const gaps = Object.entries(declared).flatMap(([name, { optional }]) => {
    if (found.shared.some(({ identifier }) => identifier === name))
      return [{ name, reason: 'Another account holds a value of this identifier too.' }];
    return read.has(name) || optional ? [] : [{ name, reason: 'This identifier cannot be read. Run `quietus check`.' }];
  });
  return { needles, gaps, frame: { plan: session.plan, ...found } };
}

/** Reads every table once, and finds the subject's identifiers where an erasure would leave them. It changes nothing. */
export function scanSubject(premises: Premises, key: string, progress?: Progress): Promise<Scan> {
  return inSession(premises, async (session) => {
    requireEveryStore(session);
    const { needles, gaps, frame } = await needlesFor(session, key);
    const all = [...session.plan.model.catalogs].flatMap(([store, { tables }]) =>
      tables
        .filter((table) => table.kind !== 'view' && !table.isPartition && table.populated)
        .map((table) => ({ store, table })),
    );
    const places: Place[] = [];
    let tables = 0;
    for (const [done, { store, table }] of all.entries()) {
      progress?.(done, all.length, table.label);
      let reason = obstacleTo(table);
      try {
        if (!reason) places.push(...(await scanTable(session, connectionTo(session, store), table, needles, frame)));
      } catch (error) {
        if (!(error instanceof SqlFailure)) throw error;
        reason = `Reading it failed (${error.message}).`;
      }
      if (reason) gaps.push({ name: table.label, reason });
      else tables++;
    }
    return { tables, places, gaps };
  });
}
