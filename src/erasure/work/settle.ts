import { failedWith } from '../../stores/postgres/connection.ts';
import { and } from '../../stores/postgres/sql.ts';
import { Blocked } from '../blocked.ts';
import { explained } from '../failures.ts';
import { withPredecessors, type Unit } from '../plan/plan.ts';
import { describe } from '../plan/steps.ts';
import { heldRows } from '../statements/matching.ts';
import { pending } from '../statements/pending.ts';
import { drain } from './drain.ts';
import type { Job } from './job.ts';
import { countRows, probe } from './probe.ts';
import { WouldSpread } from './write.ts';

const maxTries = 3;

/** A child that arrived after its own rule ran, or two placeholders that came out the same. */
const mayPass = (error: unknown): boolean => error instanceof WouldSpread || failedWith(error, /^(23503|23001|23505)$/);

async function whyStuck(job: Job, unit: Unit): Promise<Blocked> {
  const { frame } = job;
  const questions = withPredecessors(frame.plan, [unit])
    .flatMap(({ operations }) => operations)
    .map((operation) => ({
      ...operation.rule,
      condition: and(pending(operation, frame), heldRows(operation.rule.table, frame)),
    }));
  const counts = await countRows(job.session, questions, 1);
  const held = questions.find((_, at) => counts[at]! > 0);
  if (held) {
    const message = `Rows of ${held.table.label} also belong to someone who is on hold. The case goes on when that hold is lifted.`;
    return new Blocked({ code: 'on_hold', message });
  }
  const remedy = 'A trigger or the application keeps them, or a `set` does not settle. Mend that, and resume.';
  return new Blocked({
    code: 'residue_remains',
    message: `Rows are left after "${describe(unit.operations[0])}". ${remedy}`,
  });
}

/** Later units may take away the way to this one's rows, so nothing runs after a unit that is not clean. */
async function settle(job: Job, unit: Unit, known?: number): Promise<void> {
  for (let tries = 1; tries <= maxTries; tries++) {
    try {
      if (tries > 1) {
        await job.recapture();
        for (const earlier of withPredecessors(job.terms.plan, unit.after)) await drain(job, earlier);
      }
      if (await drain(job, unit, tries === 1 ? known : undefined)) return;
    } catch (error) {
      if (!mayPass(error) || tries === maxTries) throw explained(error, `"${describe(unit.operations[0])}"`);
    }
  }
  throw await whyStuck(job, unit);
}

/** Runs the units in turn. One statement first finds those with nothing to do, which for most subjects is most. */
export async function runUnits(job: Job, units: readonly Unit[]): Promise<void> {
  const waiting = await probe(job, units);
  for (const unit of units) await settle(job, unit, waiting.get(unit));
}
