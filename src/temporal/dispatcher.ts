import {
  Client,
  Connection,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowStartOptions,
} from '@temporalio/client';
import type { Logger } from '../log.ts';
import type { TemporalSettings } from '../settings.ts';

const deadlineMs = 3000;

const summaries = { erasureCase: 'Erasure case', replayLedger: 'Replay', sweepRetention: 'Sweep' };

/** Tells workflows of what the control database has already recorded. What fails here, the reconciler delivers. */
export class Dispatcher implements AsyncDisposable {
  readonly client: Client;
  readonly taskQueue: string;
  readonly #log: Logger;
  readonly #pending = new Set<Promise<unknown>>();

  constructor({ connectionOptions, namespace, taskQueue }: TemporalSettings, log: Logger) {
    // A short backoff, or a request could find the channel asleep for two minutes after Temporal is back.
    const channelArgs = { 'grpc.max_reconnect_backoff_ms': 2000 };
    this.client = new Client({ connection: Connection.lazy({ ...connectionOptions, channelArgs }), namespace });
    this.taskQueue = taskQueue;
    this.#log = log;
  }

  /** Starts a workflow unless it is running. Like the others, it resolves to whether Temporal answered. */
  start(id: string, type: keyof typeof summaries = 'erasureCase'): Promise<boolean> {
    return this.#deliver(id, () =>
      this.client.workflow.start(type, this.#options(id, type)).catch((error: unknown) => {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      }),
    );
  }

  wake(caseId: string): Promise<boolean> {
    return this.#signal(caseId, 'wake');
  }

  /** In the background, one after another, since a lifted hold or a new inventory may concern many cases. */
  wakeAll(caseIds: readonly string[]): void {
    this.#track(async () => {
      for (const caseId of caseIds) if (!(await this.wake(caseId))) return;
    });
  }

  review(caseId: string, attemptId: string): Promise<boolean> {
    return this.#signal(caseId, 'review', attemptId);
  }

  #signal(caseId: string, signal: string, ...signalArgs: string[]): Promise<boolean> {
    return this.#deliver(caseId, () =>
      this.client.workflow.signalWithStart('erasureCase', {
        ...this.#options(caseId, 'erasureCase'),
        signal,
        signalArgs,
      }),
    );
  }

  #options(id: string, type: keyof typeof summaries): WorkflowStartOptions {
    return { workflowId: id, taskQueue: this.taskQueue, args: [id], staticSummary: summaries[type] };
  }

  async #deliver(caseId: string, send: () => Promise<unknown>): Promise<boolean> {
    try {
      await this.client.withDeadline(Date.now() + deadlineMs, send);
      return true;
    } catch (error) {
      this.#log.warn({ err: error, caseId }, 'Temporal did not answer. The reconciler will deliver this');
      return false;
    }
  }

  #track(work: () => Promise<void>): void {
    const running = work().finally(() => this.#pending.delete(running));
    this.#pending.add(running);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#pending);
    await this.client.connection.close();
  }
}
