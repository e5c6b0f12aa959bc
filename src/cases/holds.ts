import type { Control, Row } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { captureSubject } from '../erasure/capture.ts';
import { quiesce } from '../erasure/journals.ts';
import type { Captured, Site } from '../erasure/run.ts';
import { findSubject } from '../erasure/subject.ts';
import { refuseAddresses, refuseCaseAddresses } from './free-text.ts';
import { currentSite, siteOf } from './inventories.ts';
import { capturedValues } from './memory.ts';
import { getCase } from './read-case.ts';
import type { Actor, Services } from './services.ts';
import { openCaseOf, sameWitness, sealSubject, subjectValue, type SealedSubject } from './subjects.ts';

export interface HoldRequest {
  readonly id: string;
  readonly kind: Row<'Hold'>['kind'];
  readonly reason: string;
  readonly subject?: string;
  readonly caseId?: string;
}

interface Target {
  readonly sealed: SealedSubject;
  readonly of?: Row<'Case'>;
}

function targetOfCase(of: Row<'Case'>): Target {
  const { sealedSubject, subjectDigest, witnessDigest } = of;
  if (!sealedSubject) throw new Refusal('case_closed');
  return { sealed: { sealedSubject, subjectDigest, witnessDigest }, of };
}

async function findTarget(control: Control, site: Site, { caseId, subject: key = '' }: HoldRequest): Promise<Target> {
  if (caseId) return targetOfCase(await getCase(control, caseId));
  const subject = await findSubject(site, key);
  const of = await openCaseOf(control, subject ?? { key, witness: null });
  if (subject) return { sealed: sealSubject(control.keys, subject), of };
  if (!of) throw new Refusal('subject_not_found');
  return targetOfCase(of);
}

/** What the account holds now, unless its key has passed to someone else. */
async function captureTarget({ keys }: Control, site: Site, { sealed }: Target, key: string): Promise<Captured[]> {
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
  const key = control.keys.open<string>(target.sealed.sealedSubject);
  const [capture] = await Promise.allSettled([captureTarget(control, site, target, key)]);
  const values = [
    subjectValue(key),
    ...(capture.status === 'fulfilled' ? capture.value : []),
    ...(target.of ? await capturedValues(control, target.of.id, 'live') : []),
  ];
  await refuseAddresses([reason], async () => values);
  if (target.of) await refuseCaseAddresses(control, target.of.id, [reason]);

  const stopped = await control.call<string[]>('place_hold', {
    ...by,
    ...target.sealed,
    hold: id,
    kind,
    requestDigest: control.keys.digest('hold', kind, reason, key),
    sealedReason: control.keys.seal(reason),
    sealedValues: control.keys.seal(values),
  });
  wake(stopped);
  if (capture.status === 'rejected') throw capture.reason;
  await quiesce(site);
  // The subject's case may be working in stores that the current inventory no longer names.
  if (target.of) await quiesce(await siteOf(services, target.of.inventoryId));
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
