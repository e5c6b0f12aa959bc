import type { Control, Row } from '../control/control.ts';
import type { Keyring } from '../control/keyring.ts';
import { Refusal } from '../control/refusal.ts';
import type { Concern, Ruling } from '../erasure/run.ts';
import { concernId, concernsOf } from './blockers.ts';
import { refuseCaseAddresses } from './free-text.ts';
import { getCase } from './read-case.ts';
import type { Actor } from './services.ts';

export const decisionsFor: Record<Concern['kind'], Ruling['decision'][]> = {
  value: ['confirm', 'exclude'],
  subject: ['confirm', 'exclude'],
  object: ['confirm'],
  identifier: ['exclude'],
};

export interface RulingRequest {
  readonly id: string;
  readonly decision: Ruling['decision'];
  readonly concernIds: readonly string[];
  readonly reason: string;
}

export function ruledConcerns(keys: Keyring, { sealedConcerns }: Row<'Ruling'>): Concern[] {
  return sealedConcerns ? keys.open(sealedConcerns) : [];
}

export function approvedRulings(keys: Keyring, rows: readonly Row<'Ruling'>[]): Ruling[] {
  return rows
    .filter(({ approvedAt }) => approvedAt)
    .flatMap((row) => ruledConcerns(keys, row).map((concern) => ({ ...concern, decision: row.decision })));
}

export async function proposeRuling(
  control: Control,
  by: Actor,
  caseId: string,
  request: RulingRequest,
): Promise<void> {
  const { id, decision, concernIds, reason } = request;
  const wanted = new Set(concernIds);
  const concerns = concernsOf(control.keys, await getCase(control, caseId))
    .flat()
    .filter((concern) => wanted.has(concernId(control.keys, concern)));
  const kinds = new Set(concerns.map(({ kind }) => kind));
  if (kinds.size > 1) throw new Refusal('ruling_invalid');
  await refuseCaseAddresses(control, caseId, [reason]);
  await control.call('propose_ruling', {
    ...by,
    case: caseId,
    ruling: id,
    kind: concerns[0]?.kind ?? null,
    decision,
    concernIds,
    sealedConcerns: control.keys.seal(concerns),
    reason,
  });
}
