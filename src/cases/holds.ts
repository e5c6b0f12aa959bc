import type { Control, Row } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { captureSubject } from '../erasure/capture.ts';
import { quiesce } from '../erasure/journals.ts';
import type { Captured, Site } from '../erasure/run.ts';
import { findSubject } from '../erasure/subject.ts';
import { refuseAddresses } from './free-text.ts';
import { distinct, widenHold } from './held-values.ts';
import { currentSite, siteOf } from './inventories.ts';
import { capturedValues } from './memory.ts';
import { getCase } from './read-case.ts';
import type { Actor, Services } from './services.ts';
import { casesOf, sameWitness, sealSubject, subjectValue, type SealedSubject } from './subjects.ts';

export interface HoldRequest {
  readonly id: string;
  readonly kind: Row<'Hold'>['kind'];
  readonly reason: string;
  readonly subject?: string;
  readonly caseId?: string;
}

function subjectOfCase({ sealedSubject, subjectDigest, witnessDigest }: Row<'Case'>): SealedSubject {
  if (!sealedSubject) throw new Refusal('case_closed');
  return { sealedSubject, subjectDigest, witnessDigest };
}

/** With the account's row gone, a key means the subject of its open case, or else of its newest. */
async function findTarget(control: Control, site: Site, request: HoldRequest): Promise<SealedSubject> {
  const { caseId, subject: key = '' } = request;
  if (caseId) return subjectOfCase(await getCase(control, caseId));
  const subject = await findSubject(site, key);
  if (subject) return sealSubject(control.keys, subject);
  const cases = await casesOf(control, sealSubject(control.keys, { key, witness: null }));
  const of = cases.find(({ closedAt }) => !closedAt) ?? cases[0];
  if (!of) throw new Refusal('subject_not_found');
  return subjectOfCase(of);
}

/** What the account holds now, unless its key has passed to someone else. */
async function captureTarget({ keys }: Control, site: Site, sealed: SealedSubject, key: string): Promise<Captured[]> {
  const subject = await findSubject(site, key);
  const isOther = subject && !sameWitness(sealSubject(keys, subject).witnessDigest, sealed.witnessDigest);
  return isOther ? [] : captureSubject(site, key);
}

/**
 * Resolves once no batch can touch the subject any more. If a store is down it throws, with a hold on a case already
 * in force but not acknowledged; the same request finishes it. `wake` is told of the cases that the hold stopped.
 */
export async function placeHold(
  services: Services,
  by: Actor,
  request: HoldRequest,
  wake: (caseIds: string[]) => void,
): Promise<void> {
  const { control } = services;
  const { id, kind, reason } = request;
  const site = await currentSite(services);
  const target = await findTarget(control, site, request);
  const key = control.keys.open<string>(target.sealedSubject);
  const [capture] = await Promise.allSettled([captureTarget(control, site, target, key)]);
  const cases = await casesOf(control, target);
  const values = distinct([
    subjectValue(key),
    ...(capture.status === 'fulfilled' ? capture.value : []),
    ...(await Array.fromAsync(cases, (of) => capturedValues(control, of.id, 'all'))).flat(),
  ]);
  await refuseAddresses([reason], async () => values);

  const stopped = await control.call<string[]>('place_hold', {
    ...by,
    ...target,
    hold: id,
    kind,
    requestDigest: control.keys.digest('hold', kind, reason, key),
    sealedReason: control.keys.seal(reason),
    sealedValues: control.keys.seal(values),
  });
  wake(stopped);
  // An earlier try may have met a store that was down, and captured less.
  await widenHold(control, id, values);
  if (capture.status === 'rejected') throw capture.reason;
  await quiesce(site);
  // The subject's case may be working in stores that the current inventory no longer names.
  for (const of of cases) if (!of.closedAt) await quiesce(await siteOf(services, of.inventoryId));
  await control.call('acknowledge_hold', { hold: id });
}

export async function getHold({ models }: Control, id: string): Promise<Row<'Hold'>> {
  const hold = await models.Hold.first({ id });
  if (!hold) throw new Refusal('not_found');
  return hold;
}

/** All of them, or those on one case's subject. */
export async function holdsInForce({ models }: Control, on?: Row<'Case'>): Promise<Row<'Hold'>[]> {
  const holds = await models.Hold.where({ liftedAt: null })
    .with((q) => on && q.where({ subjectDigest: on.subjectDigest }))
    .orderBy((hold) => hold.placedAt.desc())
    .all();
  return holds.filter(({ witnessDigest }) => sameWitness(witnessDigest, on?.witnessDigest ?? null));
}
