import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CaseDetail, CasePage } from '../api/schemas/cases.ts';
import { callersOf, claim, complete, propose, type Callers, type Step } from './demo-handling.ts';
import type { Stack } from './stack.ts';

interface Story {
  readonly from: 'application' | 'operator';
  readonly daysAgo: number;
  readonly request?: { readonly notBefore?: string; readonly regulation?: 'ccpa'; readonly identity?: undefined };
  readonly steps: readonly Step[];
}

// The accounts before it are left for trying things out.
const firstAccount = 41;

const inDays = (days: number): string => new Date(Date.now() + days * 86_400_000).toISOString();

const cancel: Step = (as, id) => as.application(`/v1/erasures/${id}/cancel`, {});
const extend: Step = (as, id) =>
  as.operator(`/admin/cases/${id}/extend`, { reason: 'The mail service needs longer to answer' });
const hold: Step = (as, caseId) =>
  as.operator('/admin/holds', {
    id: randomUUID(),
    caseId,
    kind: 'legal',
    reason: 'A dispute over a price is in court',
  });

const stories = (): Story[] => [
  { from: 'application', daysAgo: 20, steps: [claim, propose, complete] },
  { from: 'application', daysAgo: 26, steps: [claim, propose] },
  { from: 'application', daysAgo: 34, steps: [claim] },
  { from: 'application', daysAgo: 19, steps: [] },
  { from: 'application', daysAgo: 1, request: { notBefore: inDays(13) }, steps: [] },
  { from: 'application', daysAgo: 6, request: { notBefore: inDays(8) }, steps: [cancel] },
  { from: 'operator', daysAgo: 43, request: { regulation: 'ccpa' }, steps: [] },
  { from: 'operator', daysAgo: 9, request: { identity: undefined }, steps: [] },
  { from: 'operator', daysAgo: 22, steps: [hold] },
  { from: 'operator', daysAgo: 25, steps: [extend] },
];

const erasesAtOnce = ({ from, request }: Story): boolean => from === 'application' && !request?.notBefore;

/** Resolves once the case has written all that it will. */
async function open(as: Callers, { from, daysAgo, request }: Story, account: number): Promise<string> {
  const id = randomUUID();
  const [path, method, source] =
    from === 'application' ? ['/v1/erasures', 'session', 'sign-in'] : ['/admin/cases', 'Reply by mail', 'support'];
  const identity = { method, reference: `${source}/${4800 + account}` };
  await as[from](path, { id, subject: String(account), identity, receivedAt: inDays(-daysAgo), ...request });
  while ((await as.operator<CaseDetail>(`/admin/cases/${id}`)).status === 'erasing') await sleep(250);
  return id;
}

/**
 * Gives a control database with no cases some of each kind, from the community example, through the API.
 * It resolves once the example's stores have stopped changing, to the rest of the work, which only reads them.
 */
export async function openDemoCases(stack: Stack): Promise<() => Promise<void>> {
  const as = callersOf(stack);
  const { cases } = await as.operator<CasePage>('/admin/cases?view=all&limit=1');
  const told = cases.length === 0 ? stories() : [];
  const ids = await Promise.all(
    told.map(async (story, index) => (erasesAtOnce(story) ? open(as, story, firstAccount + index) : undefined)),
  );
  return async () => {
    for (const [index, story] of told.entries()) {
      const id = ids[index] ?? (await open(as, story, firstAccount + index));
      for (const step of story.steps) await step(as, id);
    }
  };
}
