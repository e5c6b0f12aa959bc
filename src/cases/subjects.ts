import { z } from 'zod';
import type { Control, Row } from '../control/control.ts';
import type { Keyring } from '../control/keyring.ts';
import { Refusal } from '../control/refusal.ts';
import type { Captured, Subject } from '../erasure/run.ts';
import { findSubject, findSubjectsByAddress } from '../erasure/subject.ts';
import type { Inventory } from '../inventory/format.ts';
import { currentSite } from './inventories.ts';
import { sealValues, valueDigest } from './memory.ts';
import type { Services } from './services.ts';

/** How a case or a hold names its subject. */
export interface SealedSubject {
  readonly sealedSubject: Uint8Array;
  readonly subjectDigest: Uint8Array;
  readonly witnessDigest: Uint8Array | null;
}

export function subjectDigest(keys: Keyring, key: string): Buffer {
  return keys.digest('subject', key);
}

/** A subject is a key together with its witness. */
export function subjectIdOf(keys: Keyring, key: string, witnessDigest: Uint8Array | null): string {
  return keys.digest('subject id', key, witnessDigest?.toHex()).toHex();
}

export function subjectValue(key: string): Captured {
  return { identifier: 'subject', kind: 'id', value: key };
}

function witnessColumns({ subject }: Inventory): string {
  return JSON.stringify(subject.witness ?? []);
}

export function sealSubject(keys: Keyring, { key, witness }: Subject): SealedSubject {
  return {
    sealedSubject: keys.seal(key),
    subjectDigest: subjectDigest(keys, key),
    witnessDigest: witness === null ? null : keys.digest('witness', witness),
  };
}

/** The arguments with which a case records a subject whose row was found. */
export function foundSubject(keys: Keyring, inventory: Inventory, subject: Subject): object {
  const values = sealValues(keys, [subjectValue(subject.key)]);
  return { ...sealSubject(keys, subject), witnessColumns: witnessColumns(inventory), values };
}

export function isWitness(keys: Keyring, digest: Uint8Array, witness: string): boolean {
  return keys.digest('witness', witness).equals(digest);
}

export function sameWitness(one: Uint8Array | null, other: Uint8Array | null): boolean {
  return !one || !other || Buffer.compare(one, other) === 0;
}

export async function openCaseOf({ models, keys }: Control, subject: Subject): Promise<Row<'Case'> | undefined> {
  const sealed = sealSubject(keys, subject);
  const cases = await models.Case.where({ subjectDigest: sealed.subjectDigest, closedAt: null }).all();
  return cases.find(({ witnessDigest }) => sameWitness(witnessDigest, sealed.witnessDigest));
}

/** The subject's cases that were not cancelled, newest first. */
export async function casesOf({ models }: Control, of: Omit<SealedSubject, 'sealedSubject'>): Promise<Row<'Case'>[]> {
  const cases = await models.Case.where({ subjectDigest: of.subjectDigest })
    .orderBy((row) => row.createdAt.desc())
    .all();
  return cases.filter(
    ({ stage, witnessDigest }) => stage !== 'cancelled' && sameWitness(witnessDigest, of.witnessDigest),
  );
}

export async function lookUpAddress(
  services: Services,
  address: string,
): Promise<{ subject: string; openCaseId: string | null }[]> {
  const subjects = await findSubjectsByAddress(await currentSite(services), address);
  return Promise.all(
    subjects.map(async (subject) => ({
      subject: subject.key,
      openCaseId: (await openCaseOf(services.control, subject))?.id ?? null,
    })),
  );
}

/** Whether an `id` value belongs to someone whose erasure has got as far as revocation. */
export async function isSuppressed(services: Services, identifier: string, value: string): Promise<boolean> {
  const { call, keys } = services.control;
  const site = await currentSite(services);
  // PostgreSQL prints a UUID in lower case, and phones often send it in capitals.
  const spellings = new Set([value, z.guid().safeParse(value).success ? value.toLowerCase() : value]);
  const witnesses: { digest: string | null; columns: string }[] = [];
  for (const spelling of spellings)
    witnesses.push(
      ...(await call<typeof witnesses>('find_suppression', { digest: valueDigest(keys, identifier, spelling) })),
    );
  if (witnesses.length === 0) {
    if (identifier === 'subject' || site.inventory.identifiers?.[identifier]?.kind === 'id') return false;
    // A misspelt name must not read as "go ahead".
    throw new Refusal('invalid_request', {
      detail: 'identifier: The inventory has no identifier of kind id by that name.',
    });
  }
  if (identifier !== 'subject') return true;

  // The key may have passed to a newcomer.
  const witness = (await findSubject(site, value))?.witness ?? null;
  return witnesses.some(
    ({ digest, columns }) =>
      witness === null ||
      digest === null ||
      columns !== witnessColumns(site.inventory) ||
      isWitness(keys, Buffer.from(digest, 'hex'), witness),
  );
}
