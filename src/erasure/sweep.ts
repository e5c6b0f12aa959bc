import { retentionRules } from '../inventory/declared.ts';
import { parseDuration } from '../inventory/duration.ts';
import type { Inventory } from '../inventory/format.ts';
import { lineage, type Rule } from '../inventory/model.ts';
import { overlap } from '../stores/postgres/catalog.ts';
import { always, and, sql } from '../stores/postgres/sql.ts';
import { Blocked, type Blocker } from './blocked.ts';
import { knowledgeOf } from './capture.ts';
import { explained, outageBlocker } from './failures.ts';
import { lacksChild, type Unit } from './plan/plan.ts';
import { ruleReceipts } from './receipt.ts';
import type { Checkpoint, RuleReceipt, Site } from './run.ts';
import { inSession, type Session } from './session.ts';
import { bound } from './statements/frame.ts';
import { drift, faultsOf, harmsOf, isAboutRetention } from './survey.ts';
import { decide } from './work/decide.ts';
import { Job } from './work/job.ts';
import { countRows } from './work/probe.ts';
import { runUnits } from './work/settle.ts';
import { closeTransient, scratchMemory } from './work/transient.ts';

export interface Swept {
  readonly rules: RuleReceipt[];
  /** Rows whose `after` is null, which no sweep will ever take. */
  readonly undated: { table: string; rows: number }[];
  /** What stopped some of the rules. The others ran. */
  readonly blockers: Blocker[];
}

const [minIntervalMs, maxIntervalMs] = [60_000, 3_600_000];

/** Hourly, or often enough that being early by one interval takes at most a twenty-fourth of the shortest age. */
export function sweepIntervalMs({ retention = [] }: Pick<Inventory, 'retention'>): number {
  const agesMs = retention.map(({ maxAge }) =>
    parseDuration(maxAge).total({ unit: 'milliseconds', relativeTo: '2001-02-01' }),
  );
  return Math.max(minIntervalMs, Math.min(maxIntervalMs, ...agesMs.map((ageMs) => Math.floor(ageMs / 24))));
}

/** A rule is passed over if it is at fault itself, or if drift hides which of its rows are on hold. */
function isSweepable({ session, frame }: Job, rule: Rule): boolean {
  const faults = faultsOf(session).filter((finding) => finding.weight === 'harm' && isAboutRetention(finding));
  const blind = frame.held?.size ? [...session.plan.model.unresolved] : [];
  const root = lineage(rule).at(-1)!;
  const family = session.retentionPlan.rules.filter((other) => lineage(other).includes(root));
  const isAtFault = faults.some(({ path }) => path[1] === root.path[1]);
  return (
    !isAtFault &&
    !lacksChild(session.retentionPlan, root) &&
    !family.some(({ table }) => blind.some((other) => overlap(table, other)))
  );
}

/** One rule's trouble must not let every other rule's rows outlive their age. */
async function sweepUnits(job: Job, sweepable: ReadonlySet<Rule>): Promise<Blocker[]> {
  const blockers: Blocker[] = [];
  const unfinished = new Set<Unit>();
  for (const unit of job.terms.plan.units) {
    try {
      if (
        unit.operations.every(({ rule }) => sweepable.has(rule)) &&
        !unit.after.some((other) => unfinished.has(other))
      ) {
        await runUnits(job, [unit]);
      } else unfinished.add(unit);
    } catch (error) {
      const blocked = explained(error, 'the sweep');
      if (!(blocked instanceof Blocked)) throw blocked;
      blockers.push(...blocked.blockers);
      unfinished.add(unit);
    }
  }
  return blockers;
}

async function countUndated(session: Session, rules: readonly Rule[]): Promise<Swept['undated']> {
  const questions = rules.flatMap(({ store, table, age, where }) =>
    age ? [{ store, table, condition: and(sql`${bound(age.after)} is null`, where ? bound(where) : always) }] : [],
  );
  const counts = await countRows(session, questions);
  return questions.map(({ table }, at) => ({ table: table.label, rows: counts[at]! })).filter(({ rows }) => rows > 0);
}

/** Runs the retention rules for whatever would pass its age before the next sweep. A retry keeps its `id`. */
export function sweep(site: Site, id: string, checkpoint: Checkpoint): Promise<Swept> {
  return inSession(site, async (session) => {
    const { inventory, markKey } = site;
    const dueBy = new Date(Date.now() + sweepIntervalMs(inventory)).toISOString();
    const terms = { markKey, checkpoint, dueBy, subjectId: id, executionId: id, rulings: [], transient: true };
    const job = new Job(session, {
      ...terms,
      plan: session.retentionPlan,
      knowledge: knowledgeOf([], [], []),
      memory: scratchMemory(),
    });
    await job.checkpoint();
    const sweepable = session.retentionPlan.rules.filter((rule) => isSweepable(job, rule));
    const passedOver = sweepable.length < session.retentionPlan.rules.length;
    const faults = [...faultsOf(session).filter(isAboutRetention), ...(passedOver ? harmsOf(session) : [])];
    await decide(job, sweepable);
    const blockers = [
      ...session.outages.values().map(outageBlocker),
      ...drift(inventory, faults),
      ...(await sweepUnits(job, new Set(sweepable))),
    ];
    const undated = await countUndated(session, sweepable);
    return { rules: ruleReceipts(retentionRules(inventory), await closeTransient(job)), undated, blockers };
  });
}
