import pMap from 'p-map';
import type { Control, Row } from '../control/control.ts';
import type { Keyring } from '../control/keyring.ts';
import { Refusal } from '../control/refusal.ts';
import type { Site, Subject } from '../erasure/run.ts';
import { inSession, type Session } from '../erasure/session.ts';
import { lookUpAll } from '../erasure/subject.ts';
import { currentInventoryId, siteOf } from './inventories.ts';
import { recordCase, refuseAddressesIn, type CaseRequest } from './open-case.ts';
import type { Services } from './services.ts';
import { isWitness, subjectDigest } from './subjects.ts';

// Well under the size of the connection pools, so that other requests still get through.
const concurrency = 4;

type Listed = Omit<CaseRequest, 'id'>;
type Earlier = Pick<Row<'Case'>, 'id' | 'status' | 'closedAt' | 'subjectDigest' | 'witnessDigest'>;

interface Line {
  readonly request: CaseRequest;
  readonly subject: Subject | undefined;
  readonly earlier: readonly Earlier[];
}

export interface Verdict {
  readonly outcome: 'ready' | 'opened' | 'has_case' | 'left_alone' | 'refused';
  readonly caseId?: string;
  readonly status?: Earlier['status'];
  readonly refusal?: Refusal;
}

/**
 * It depends on the key alone, so no list opens a second case for a key, however the file was edited and whoever has
 * the key by then. It is a keyed digest, since case IDs are shown where keys are not.
 */
function listedCaseId(keys: Keyring, key: string): string {
  const hex = keys.digest('listed case', key).toString('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

async function readLines({ models, keys }: Control, site: Site, listed: readonly Listed[]): Promise<Line[]> {
  const spellings = listed.map(({ subject }) => subject);
  const found = await inSession(site, (session) => lookUpAll(session, spellings));
  const ids = spellings.map((spelling) => listedCaseId(keys, spelling));
  const digests = spellings.map((spelling, index) => subjectDigest(keys, found[index]?.key ?? spelling));
  const cases = models.Case.select('id', 'status', 'closedAt', 'subjectDigest', 'witnessDigest');
  const byId = Map.groupBy(await cases.where((row) => row.id.in(ids)).all(), ({ id }) => id);
  const byKey = Map.groupBy(await cases.where((row) => row.subjectDigest.in(digests)).all(), (row) =>
    row.subjectDigest.toHex(),
  );
  return listed.map((request, index) => ({
    request: { ...request, id: ids[index]! },
    subject: found[index],
    earlier: [...(byId.get(ids[index]!) ?? []), ...(byKey.get(digests[index]!.toHex()) ?? [])],
  }));
}

/** Whether erasure deletes the account's row, so that a row under an erased key is news even with no witness. */
function deletesAccounts({ plan: { model } }: Session): boolean {
  return model.rules.some(({ table, action }) => table === model.subject?.table && action === 'delete');
}

/** A list may be older than any case, so a key that was ever erased is never taken to mean its new holder. */
function verdictOfHistory(keys: Keyring, freesKeys: boolean, { request, subject, earlier }: Line): Verdict | undefined {
  const witness = subject?.witness;
  const isSameAccount = ({ witnessDigest, closedAt }: Earlier): boolean => {
    if (subject && closedAt && freesKeys) return false;
    return !witness || !witnessDigest || isWitness(keys, witnessDigest, witness);
  };
  const standing = earlier.filter(({ status }) => status !== 'cancelled');
  const own = standing.filter(isSameAccount);
  const handled = own.find(({ closedAt }) => !closedAt) ?? own[0];
  if (handled) return { outcome: 'has_case', caseId: handled.id, status: handled.status };
  const other = standing[0] ?? earlier.find(({ id }) => id === request.id);
  return other && { outcome: 'left_alone', caseId: other.id, status: other.status };
}

/** Another request for the same account may get in first. */
function verdictOfRefusal(refusal: unknown, { id }: CaseRequest): Verdict {
  if (!(refusal instanceof Refusal)) throw refusal;
  if (refusal.code === 'case_open') return { outcome: 'has_case', caseId: refusal.facts['caseId'] as string };
  return refusal.code === 'id_reused' ? { outcome: 'has_case', caseId: id } : { outcome: 'refused', refusal };
}

/** Opens a case for each subject that has none. Unlike a single request, it is refused while the store is down. */
export async function openListedCases(
  services: Services,
  caller: { readonly apiKey: string },
  { requests, dryRun }: { requests: readonly Listed[]; dryRun?: boolean },
): Promise<Verdict[]> {
  const { control } = services;
  const inventory = await currentInventoryId(control);
  const site = await siteOf(services, inventory);
  const freesKeys = await inSession(site, async (session) => deletesAccounts(session));

  async function open({ request, subject }: Line): Promise<Verdict> {
    if (!subject) throw new Refusal('subject_not_found');
    await refuseAddressesIn(request, site);
    if (dryRun) return { outcome: 'ready' };
    const isNew = await recordCase(control, caller, request, { inventory, site, subject });
    return { outcome: isNew ? 'opened' : 'has_case', caseId: request.id };
  }

  return pMap(
    await readLines(control, site, requests),
    (line) =>
      verdictOfHistory(control.keys, freesKeys, line) ??
      open(line).catch((error: unknown) => verdictOfRefusal(error, line.request)),
    { concurrency },
  );
}
