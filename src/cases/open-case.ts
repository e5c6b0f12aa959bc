import type { Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { Blocked } from '../erasure/blocked.ts';
import { captureSubject } from '../erasure/capture.ts';
import { rehearse } from '../erasure/rehearse.ts';
import type { Site, Subject } from '../erasure/run.ts';
import { findSubject } from '../erasure/subject.ts';
import { refuseAddresses, withoutAddresses } from './free-text.ts';
import { currentInventoryId, siteOf } from './inventories.ts';
import { sealValues } from './memory.ts';
import type { Caller, Services } from './services.ts';
import { foundSubject, openCaseOf, sealSubject } from './subjects.ts';

export interface CaseRequest {
  readonly id: string;
  readonly subject: string;
  readonly identity?: { readonly method: string; readonly reference: string };
  readonly receivedAt?: string;
  readonly notBefore?: string;
  readonly regulation?: 'gdpr' | 'ccpa';
}

async function isRetry({ models }: Control, id: string, requestDigest: Buffer): Promise<boolean> {
  const earlier = await models.Case.select('requestDigest').first({ id });
  if (earlier && !(earlier.requestDigest && requestDigest.equals(earlier.requestDigest)))
    throw new Refusal('id_reused');
  return earlier !== null;
}

/** The application's request is recorded even when its store cannot answer. The workflow finds the subject later. */
function findUnlessDown(site: Site, key: string): Promise<Subject | undefined | 'down'> {
  return findSubject(site, key).catch((error: unknown) => {
    if (error instanceof Blocked) return 'down' as const;
    throw error;
  });
}

/** What a second person will approve. The values make the case searchable, and guard its free text, meanwhile. */
async function staffPlan({ keys }: Control, site: Site, { key }: Subject): Promise<object> {
  const { scopes, blockers } = await rehearse(site, key);
  return {
    values: sealValues(keys, await captureSubject(site, key)),
    plan: {
      cause: 'staff_request',
      scopes,
      residue: [],
      blockers: blockers.map(({ code, message }) => ({ code, message })),
    },
  };
}

function digestOf({ keys }: Control, caller: Caller, request: CaseRequest): Buffer {
  const { subject, identity, receivedAt, notBefore, regulation } = request;
  const content = [
    'actor' in caller,
    subject,
    identity?.method,
    identity?.reference,
    receivedAt,
    notBefore,
    regulation,
  ];
  return keys.digest('request', ...content);
}

export function refuseAddressesIn({ subject, identity }: CaseRequest, site: Site): Promise<void> {
  return refuseAddresses(Object.values(identity ?? {}), () => captureSubject(site, subject));
}

function masked({ identity }: CaseRequest): CaseRequest['identity'] {
  return identity && { method: withoutAddresses(identity.method), reference: withoutAddresses(identity.reference) };
}

/** The evidence as it may be kept. While the subject's addresses cannot be read, whatever could be one is left out. */
async function storableEvidence(caller: Caller, request: CaseRequest, site: Site): Promise<CaseRequest['identity']> {
  try {
    await refuseAddressesIn(request, site);
    return request.identity;
  } catch (error) {
    if (!(error instanceof Blocked) || 'actor' in caller) throw error;
    return masked(request);
  }
}

interface Findings extends Pick<CaseRequest, 'identity'> {
  readonly inventory: string;
  readonly site: Site;
  readonly subject: Subject | 'down';
}

/** Records a request whose subject has been looked for. Returns false for an exact retry. */
export async function recordCase(
  control: Control,
  caller: Caller,
  request: CaseRequest,
  { inventory, site, subject, identity = request.identity }: Findings,
): Promise<boolean> {
  const { id, subject: key, receivedAt, notBefore, regulation } = request;
  return control.call('open_case', {
    ...caller,
    ...(subject === 'down'
      ? sealSubject(control.keys, { key, witness: null })
      : foundSubject(control.keys, site.inventory, subject)),
    ...('actor' in caller && subject !== 'down' ? await staffPlan(control, site, subject) : {}),
    case: id,
    requestDigest: digestOf(control, caller, request),
    inventory,
    identityMethod: identity?.method,
    identityReference: identity?.reference,
    regulation,
    receivedAt: receivedAt && new Date(receivedAt),
    notBefore: notBefore && new Date(notBefore),
  });
}

/** Records a request. Returns false for an exact retry, which is told before the subject is looked for. */
export async function openCase(services: Services, caller: Caller, request: CaseRequest): Promise<boolean> {
  const { control } = services;
  const { id, subject: key } = request;
  const requestDigest = digestOf(control, caller, request);
  if (await isRetry(control, id, requestDigest)) return false;

  const inventory = await currentInventoryId(control);
  const site = await siteOf(services, inventory);
  const subject = await ('actor' in caller ? findSubject : findUnlessDown)(site, key);
  if (!subject) {
    // The account may be gone because a case, even this very one sent twice, has just erased it.
    if (await isRetry(control, id, requestDigest)) return false;
    const open = await openCaseOf(control, { key, witness: null });
    throw open ? new Refusal('case_open', { facts: { caseId: open.id } }) : new Refusal('subject_not_found');
  }
  // The store may be back by now, but the key is still as the caller spelt it, and might find no address.
  const identity = subject === 'down' ? masked(request) : await storableEvidence(caller, request, site);
  return recordCase(control, caller, request, { inventory, site, subject, identity });
}
