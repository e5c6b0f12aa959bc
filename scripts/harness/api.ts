import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Erasure } from '../../src/api/schemas/erasures.ts';
import { callersOf, claim, complete, propose } from '../../src/dev/demo-handling.ts';
import type { Deployment } from './deployment.ts';

const lookEveryMs = 200;

/** Resolves to the case's ID. */
export async function requestErasure(
  deployment: Deployment,
  subject: string,
  id: string = randomUUID(),
): Promise<string> {
  await callersOf(deployment).application('/v1/erasures', {
    id,
    subject,
    identity: { method: 'session', reference: 'sign-in' },
  });
  return id;
}

export async function untilErased(deployment: Deployment, id: string): Promise<Erasure> {
  for (; ; await sleep(lookEveryMs)) {
    const erasure = await callersOf(deployment).application<Erasure>(`/v1/erasures/${id}`);
    if (erasure.status === 'awaiting_review') return erasure;
    if (erasure.status !== 'erasing') throw new Error(`The case did not run: ${JSON.stringify(erasure.blockers)}`);
  }
}

/** The case's own timestamp, so that slow polling adds nothing to a measure. */
export const erasedAtMs = ({ execution }: Erasure): number => Date.parse(execution!.verifiedAt!);

/** From the request to `awaiting_review`. */
export async function erasureMs(deployment: Deployment, subject: string): Promise<number> {
  const started = Date.now();
  return erasedAtMs(await untilErased(deployment, await requestErasure(deployment, subject))) - started;
}

export async function completeCase(deployment: Deployment, id: string): Promise<void> {
  for (const step of [claim, propose, complete]) await step(callersOf(deployment), id);
}
