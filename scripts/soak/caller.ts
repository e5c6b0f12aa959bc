import { setTimeout as sleep } from 'node:timers/promises';
import type { Erasure } from '../../src/api/schemas/erasures.ts';
import { Refused, type Call } from '../../src/dev/call-api.ts';
import { callersOf, claim, complete, propose, type Callers } from '../../src/dev/demo-handling.ts';
import type { Deployment } from '../harness/deployment.ts';
import { persist } from '../harness/persist.ts';

const lookEveryMs = 1500;
const passingBlockers = new Set(['store_unavailable', 'fence_busy']);

/** Callers who send the identical request again after no answer or a 503. A 500 is a fault, and goes to `complain`. */
export function patientCallers(deployment: Deployment, signal: AbortSignal, complain: (of: string) => void): Callers {
  const mayPass = (error: unknown): boolean => {
    if (!(error instanceof Refused)) return true;
    if (error.status === 500) complain(error.message);
    return error.status >= 500;
  };
  const patient =
    (call: Call): Call =>
    (path, body) =>
      persist(() => call(path, body), signal, mayPass);
  const { application, operator, reviewer } = callersOf(deployment);
  return { application: patient(application), operator: patient(operator), reviewer: patient(reviewer) };
}

/** Nobody resumes a case, so one that needs a person has failed. */
async function untilErased(as: Callers, id: string, signal: AbortSignal): Promise<void> {
  for (; ; await sleep(lookEveryMs)) {
    const { status, blockers } = await as.application<Erasure>(`/v1/erasures/${id}`);
    if (status === 'awaiting_review') return;
    const isOnItsWay =
      status === 'erasing' || (status === 'blocked' && blockers.every(({ code }) => passingBlockers.has(code)));
    if (!isOnItsWay || signal.aborted) throw new Error(`It is ${status}. ${JSON.stringify(blockers)}`);
  }
}

/** From the request to the accepted review. */
export async function seeThrough(as: Callers, id: string, account: number, signal: AbortSignal): Promise<void> {
  const identity = { method: 'session', reference: 'sign-in' };
  await as.application('/v1/erasures', { id, subject: String(account), identity });
  await untilErased(as, id, signal);
  await claim(as, id);
  await propose(as, id);
  while (((await complete(as, id)) as { outcome?: string }).outcome !== 'accepted')
    await sleep(lookEveryMs, 0, { signal });
}
