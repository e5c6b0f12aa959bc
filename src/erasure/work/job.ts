import { setTimeout as sleep } from 'node:timers/promises';
import { lineage, type Rule } from '../../inventory/model.ts';
import { failedWith, type Connection } from '../../stores/postgres/connection.ts';
import {
  beginAttempt,
  flushBatches,
  inBatch,
  withJournals,
  type Attempt,
  type Count,
} from '../../stores/postgres/journal.ts';
import type { Knowledge } from '../capture.ts';
import { contention } from '../failures.ts';
import { keysNameOf } from '../plan/effects.ts';
import type { Plan } from '../plan/plan.ts';
import type { Run } from '../run.ts';
import { connectionTo, type Session } from '../session.ts';
import { valuesOf, type Frame } from '../statements/frame.ts';

const maxContendedTries = 8;

export interface Terms
  extends
    Pick<Run, 'markKey' | 'subjectId' | 'executionId' | 'checkpoint' | 'rulings'>,
    Pick<Frame, 'dueBy' | 'reading'> {
  readonly plan: Plan;
  readonly knowledge: Knowledge;
  readonly memory: Pick<Run['memory'], 'pages' | 'addPage'>;
  /** A sweep or a replay, whose journal rows go when it ends. */
  readonly transient?: boolean;
  /** How many times longer than usual a batch may take. */
  readonly batchScale?: number;
  /** Captures again, when a row turns out to hold a value that is not stored yet. */
  readonly recapture?: (known: Knowledge) => Promise<Knowledge>;
}

/** One attempt at running a plan: an execution's step, a replay or a sweep. */
export class Job {
  readonly session: Session;
  readonly terms: Terms;
  #frame: Frame;
  readonly #attempts = new Map<string, Attempt>();
  /** The stores whose journal a checkpoint has been told of. */
  readonly #heard = new Set<string>();

  constructor(session: Session, terms: Terms) {
    const { plan, knowledge, markKey, subjectId, executionId, dueBy, reading } = terms;
    this.session = session;
    this.terms = terms;
    this.#frame = { plan, ...knowledge, dueBy, reading, marks: { key: markKey, subjectId, executionId } };
  }

  /** With the holds as of the last checkpoint. */
  get frame(): Frame {
    return this.#frame;
  }

  connection(store: string): Connection {
    return connectionTo(this.session, store);
  }

  async checkpoint(journalled?: readonly string[]): Promise<void> {
    this.#frame = { ...this.#frame, held: valuesOf(await this.terms.checkpoint(journalled)) };
  }

  async recapture(): Promise<void> {
    const { values, setAside = new Map() } = this.#frame;
    const knowledge = await this.terms.recapture?.({ values, setAside });
    this.#frame = { ...this.#frame, ...knowledge };
  }

  async #attempt(store: string): Promise<Attempt> {
    const begin = (): Promise<Attempt> =>
      beginAttempt(this.connection(store), this.terms.executionId, this.terms.transient ?? false);
    const attempt = this.#attempts.get(store) ?? (await this.withJournals(begin));
    this.#attempts.set(store, attempt);
    return attempt;
  }

  withJournals<Result>(work: () => Promise<Result>): Promise<Result> {
    return withJournals(this.session.connections.values(), work);
  }

  /** One transaction, tried again if it meets a lock. `onContention` may make the next try smaller. */
  async batch(store: string, work: () => Promise<readonly Count[]>, onContention?: () => void): Promise<void> {
    const attempt = await this.#attempt(store);
    for (let tries = 1; ; tries++) {
      try {
        return await inBatch(attempt, async () => {
          await this.checkpoint(this.#heard.has(store) ? undefined : attempt.journalled);
          this.#heard.add(store);
          return work();
        });
      } catch (error) {
        if (!failedWith(error, contention) || tries === maxContendedTries) throw error;
        onContention?.();
        await sleep(Math.random() * 20 * 2 ** tries);
      }
    }
  }

  /** Before anyone is told that the work is done. Any other write to the journal does as well. */
  async flush(): Promise<void> {
    for (const attempt of this.#attempts.values()) await flushBatches(attempt);
  }

  topicOf(child: Rule): string {
    const lasting = this.terms.plan.keptLinks.get(child) === 'lasting';
    return `parents:${keysNameOf(child)}${lasting ? '' : `:${this.terms.executionId}`}`;
  }

  /** The stored keys through which a rule's rows can be reached, now that a parent or a grandparent has changed. */
  async *pagesOf(rule: Rule): AsyncGenerator<NonNullable<Frame['page']>> {
    for (const child of lineage(rule)) {
      const keeping = this.terms.plan.keptLinks.get(child);
      if (!keeping || (keeping === 'passing' && this.terms.reading === 'late')) continue;
      for await (const tuples of this.terms.memory.pages(this.topicOf(child))) yield { child, tuples };
    }
  }
}
