import { getCase, type Case } from '../cases/read-case.ts';
import type { Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { publicKeyOf, sign, signingKeyFrom, type PublicKey } from './jws.ts';

export async function publicKeys({ keys }: Control): Promise<PublicKey[]> {
  return [await publicKeyOf(signingKeyFrom(keys.signingSeed))];
}

/** Signs what `state` says of a completed case, the first time it is asked for. Later calls get the same bytes. */
export async function certificateOf(
  control: Control,
  caseId: string,
  state: (of: Case) => Promise<object>,
): Promise<string> {
  const issued = await control.models.Certificate.first({ caseId });
  if (issued) return issued.jws;
  const of = await getCase(control, caseId);
  if (of.stage !== 'completed') throw new Refusal('not_completed');
  const jws = await sign(signingKeyFrom(control.keys.signingSeed), await state(of));
  return control.call('issue_certificate', { case: caseId, jws });
}
