import { passesByItself, setBlockers } from '../cases/blockers.ts';
import type { Case } from '../cases/read-case.ts';
import { runOf } from '../cases/run.ts';
import type { Services } from '../cases/services.ts';
import { Refusal } from '../control/refusal.ts';
import { Blocked } from '../erasure/blocked.ts';
import { withFence, type OnTurn } from '../erasure/fence.ts';
import type { Residue } from '../erasure/run.ts';

export function refusalFor({ blockers, message }: Blocked): Refusal {
  const { code } = blockers.find((blocker) => !passesByItself(blocker)) ?? blockers[0] ?? {};
  const isKnown =
    code === 'store_unavailable' || code === 'fence_busy' || code === 'inventory_drift' || code === 'on_hold';
  return new Refusal(isKnown ? code : 'case_blocked', { detail: message });
}

/** Runs a command while the subject's rows are fenced. What needs a person blocks the case, which is its way out. */
export async function fenced<T>(
  services: Services,
  of: Case,
  command: (residue: Residue[]) => Promise<T>,
  onTurn?: OnTurn,
): Promise<T> {
  try {
    return await withFence(await runOf(services, of, 'inspect'), command, onTurn);
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    if (!error.blockers.every(passesByItself)) await setBlockers(services.control, of, error.blockers, 'fence');
    throw refusalFor(error);
  }
}
