import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import type { Control } from '../control/control.ts';
import type { Logger } from '../log.ts';
import { postSigned } from '../stores/objects/signed-calls.ts';
import { liveTargets, type Target } from './targets.ts';

const lookEveryMs = 500;
const callsAtOnce = 16;

function failureOf(answer: number | string): string | null {
  if (typeof answer === 'string') return answer;
  return answer >= 200 && answer < 300 ? null : `HTTP ${answer}`;
}

/** Sends what is due to one target, until nothing is. */
async function deliverDue({ call }: Control, target: Target, log: Logger, stop: AbortSignal): Promise<void> {
  const endpoint = { url: new URL(target.url), signer: new Webhook(target.secret) };
  while (!stop.aborted) {
    const due = await call<{ id: string; body: string }[]>('claim_webhooks', { target: target.id, limit: callsAtOnce });
    if (due.length === 0) return;
    const results = await Promise.all(
      due.map(async ({ id, body }) => ({ id, failure: failureOf(await postSigned(endpoint, `msg_${id}`, body)) })),
    );
    await call('settle_webhooks', { results });
    const failures = results.flatMap(({ failure }) => failure ?? []);
    if (failures.length > 0) {
      log.warn({ targetId: target.id, count: failures.length, failure: failures[0] }, 'Webhooks were not delivered');
    }
  }
}

/**
 * Delivers webhooks until it is disposed of. It runs beside the workflows, not in them: the control database already
 * holds each delivery's state, and an endpoint that is down must cost a case nothing.
 */
export function startCourier(control: Control, log: Logger): AsyncDisposable {
  const stopping = new AbortController();
  const { signal } = stopping;
  // A lane for each target, so that one that hangs holds up no other.
  const lanes = new Map<string, Promise<unknown>>();
  const warn = (error: unknown): void => log.warn({ err: error }, 'The queue of webhooks cannot be read');

  async function run(): Promise<void> {
    while (!signal.aborted) {
      for (const target of (await liveTargets(control).catch(warn)) ?? []) {
        void lanes.getOrInsertComputed(target.id, () =>
          deliverDue(control, target, log, signal)
            .catch(warn)
            .finally(() => lanes.delete(target.id)),
        );
      }
      await sleep(lookEveryMs, undefined, { signal }).catch(() => {});
    }
    await Promise.all(lanes.values());
  }

  const running = run();
  return {
    [Symbol.asyncDispose]() {
      stopping.abort();
      return running;
    },
  };
}
