import { lineage, type Rule } from '../../inventory/model.ts';
import { overlap, relation, type Table } from '../../stores/postgres/catalog.ts';
import { readCounts, type Count } from '../../stores/postgres/journal.ts';
import { and, parameter, sql, type Sql } from '../../stores/postgres/sql.ts';
import { bound, type Frame } from '../statements/frame.ts';
import { addMarks, markOf } from '../statements/marks.ts';
import { freesKeys, inReach, isDecided, isNarrowed, matched, passesWhere } from '../statements/matching.ts';
import type { Job } from './job.ts';

/** Whether a write to one of the tables could change which rows the rule matches. */
export function dependsOn(rule: Rule, tables: readonly Table[]): boolean {
  const read = lineage(rule).flatMap(({ table, where }) => [table, ...(where?.tables ?? [])]);
  return (
    lineage(rule).some(({ where }) => where?.opaque) ||
    read.some((table) => tables.some((other) => overlap(table, other)))
  );
}

function decision(rule: Rule, frame: Frame): Sql {
  const [chosen, passed] = [markOf(frame, { kind: 'chosen', rule }), markOf(frame, { kind: 'passed', rule })];
  const from = sql`from ${relation(rule.table)} where`;
  if (!isNarrowed(rule))
    return sql`select ${chosen} ${from} ${and(inReach(rule, frame), bound(rule.where!, frame.values))}`;
  return sql`select case when ${passesWhere(rule, frame)} then ${chosen} else ${passed} end ${from} ${inReach(rule, frame)}`;
}

/** When the last of the retained rows will be swept, in seconds since 1970. Null unless a retention rule covers them all. */
function retainedUntil(rule: Rule, { plan }: Frame): Sql {
  const ends = plan.model.retention.flatMap(({ table, action, age, where }) =>
    table === rule.table && action === 'delete' && age
      ? [
          sql`, case when ${where ? bound(where) : and()} then ${bound(age.after)} + ${parameter(age.maxAge, 'interval')} end`,
        ]
      : [],
  );
  const end = sql`least(null::timestamptz ${{ parts: ends }})`;
  return sql`case when bool_and(${end} is not null and isfinite(${end})) then ceil(extract(epoch from max(${end})))::float8 end`;
}

async function decideRule(job: Job, rule: Rule): Promise<Count[]> {
  const { frame, terms } = job;
  const connection = job.connection(rule.store);
  // A sweep's decisions end with it. A case's must last, or a later read would take what it spared for residue.
  const until = frame.dueBy ? terms.executionId : null;
  const rows = sql`from ${relation(rule.table)} where ${matched(rule, frame)}`;
  if (isDecided(rule))
    await connection.change(addMarks(decision(rule, frame), freesKeys(rule) ? terms.executionId : until));
  if (freesKeys(rule))
    await connection.change(addMarks(sql`select ${markOf(frame, { kind: 'taken', rule })} ${rows}`, until));
  if (frame.plan.pinned.has(rule))
    await connection.change(addMarks(sql`select ${markOf(frame, { kind: 'retained', rule })} ${rows}`, until));
  const counts: Count[] = [{ rule: rule.id, measure: 'decided', count: 1 }];
  if (rule.action !== 'retain') return counts;
  const [count, end] = await connection.value<[number, number | null]>(
    sql`select array[count(*), ${retainedUntil(rule, frame)}] ${rows}`,
  );
  counts.push({ rule: rule.id, measure: 'rows', count });
  return end === null ? counts : [...counts, { rule: rule.id, measure: 'retained_until', count: end }];
}

/**
 * Settles, once for each execution, what the erasure itself would change: each `where` that reads other rows, and
 * which rows are retained.
 */
export async function decide(job: Job, among = job.terms.plan.rules): Promise<void> {
  const { executionId } = job.terms;
  const wanted = among.filter((rule) => isDecided(rule) || rule.action === 'retain');
  for (const [store, rules] of Map.groupBy(wanted, (rule) => rule.store)) {
    const open = async (): Promise<Rule[]> => {
      const counts = await readCounts(job.connection(store), executionId);
      return rules.filter(({ id }) => !counts.some(({ rule, measure }) => rule === id && measure === 'decided'));
    };
    const undecided = await open();
    if (undecided.length === 0) continue;
    await job.batch(store, async () => {
      // It locks no row of the application's, so it may take as long as a scan does.
      await job.connection(store).script('set local statement_timeout = 0');
      const counts: Count[] = [];
      for (const rule of await open()) counts.push(...(await decideRule(job, rule)));
      return counts;
    });
  }
}
