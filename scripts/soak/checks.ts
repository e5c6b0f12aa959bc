import type { RuleReceipt } from '../../src/erasure/run.ts';
import { asOwner } from '../../src/control/owner.ts';
import { wrongTallies, type Row } from '../harness/community.ts';
import { addCount, type Contents, type Counts } from './expected.ts';

const shownPerPlace = 3;
// The recount checks these.
const tallies = new Set('votes upvotes helpful_votes rating_count star_total backers challengers'.split(' '));

const lineOf = (row: Row): string =>
  JSON.stringify(row, (column, value: unknown) => (tallies.has(column) ? undefined : value)).replaceAll(
    /"(former|anon)-\w+"/g,
    '"$1-*"',
  );

function compare(place: string, expected: Iterable<string>, found: Iterable<string>): string[] {
  const surplus = new Map<string, number>();
  for (const line of expected) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  for (const line of found) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  const wrong = [...surplus].filter(([, count]) => count !== 0);
  const shown = wrong.slice(0, shownPerPlace).map(([line, count]) => `${count < 0 ? 'lacks' : 'has'} ${line}`);
  return wrong.length === 0 ? [] : [`${place} ${shown.join(', and ')} (${wrong.length} in all)`];
}

const linesOf = (entries: Iterable<[string, unknown]>): string[] => Array.from(entries, (entry) => entry.join(' '));

/** Every row and every object, the subjects' and the bystanders' alike. */
export function wrongContents(expected: Contents, found: Contents): string[] {
  return [
    ...Object.entries(expected.tables).flatMap(([table, rows]) =>
      compare(`The table ${table}`, rows.map(lineOf), found.tables[table]!.map(lineOf)),
    ),
    ...compare('The media store', linesOf(expected.objects), linesOf(found.objects)),
  ];
}

export async function wrongRecounts(appUrl: string): Promise<string[]> {
  const { rows } = await asOwner(appUrl, (client) => client.query<{ wrong: number }>(wrongTallies));
  return rows.filter(({ wrong }) => wrong > 0).map(({ wrong }) => `${wrong} tallies differ from a recount`);
}

const onceEach = `
  SELECT c.id, c.stage,
    jsonb_build_object(
      'executions', (SELECT count(*) FROM control.execution WHERE case_id = c.id),
      'proposals', (SELECT count(*) FROM control.proposal WHERE case_id = c.id),
      'reviews', (SELECT count(*) FROM control.review JOIN control.proposal p ON p.id = proposal_id WHERE p.case_id = c.id),
      'audited completions', (SELECT count(*) FROM control.audit_entry WHERE target_id = c.id AND action = 'case.completed'))
    || (SELECT jsonb_object_agg(kind || ' events', (SELECT count(*) FROM control.case_event WHERE case_id = c.id AND type = kind))
        FROM unnest(ARRAY['opened', 'revoked', 'verified', 'completed']) kind) AS times,
    (SELECT coalesce(jsonb_agg(rule), '[]') FROM control.ledger_entry, jsonb_array_elements(rules) rule
     WHERE execution_id = c.execution_id) AS rules
  FROM control.erasure_case c`;

interface CaseRow {
  readonly id: string;
  readonly stage: string;
  readonly times: Record<string, number>;
  readonly rules: readonly RuleReceipt[];
}

function wrongInCase({ id, stage, times, rules }: CaseRow, expected: Counts): string[] {
  if (stage !== 'completed') return [`Case ${id} is at the stage ${stage}`];
  const counts: Counts = {};
  for (const rule of rules)
    for (const measure of ['rows', 'objectsPurged', 'objectsShared'] as const)
      addCount(counts, rule, measure, rule[measure]);
  return [
    ...Object.entries(times).flatMap(([what, count]) => (count === 1 ? [] : [`Case ${id} has ${count} ${what}`])),
    ...compare(`The receipt of case ${id}`, linesOf(Object.entries(expected)), linesOf(Object.entries(counts))),
  ];
}

/** There are these cases and no others, each completed exactly once, with these counts in the ledger. */
export async function wrongCases(controlUrl: string, expected: ReadonlyMap<string, Counts>): Promise<string[]> {
  const { rows } = await asOwner(controlUrl, (client) => client.query<CaseRow>(onceEach));
  return [
    ...compare(
      'The list of cases',
      expected.keys(),
      rows.map(({ id }) => id),
    ),
    ...rows.flatMap((row) => wrongInCase(row, expected.get(row.id) ?? {})),
  ];
}
