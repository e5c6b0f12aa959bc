import type { Row, Tables } from '../harness/community.ts';

/** All that the application's stores hold. An object is its key and its digest. */
export interface Contents {
  readonly tables: Tables;
  readonly objects: Map<string, string>;
}

type Owner = (row: Row) => unknown;

/** What erasure should do to a table, written apart from the inventory so that it can tell when either is wrong. */
interface Fate {
  readonly table: string;
  readonly action: 'delete' | 'redact' | 'unlink' | 'retain';
  readonly owner: Owner;
  readonly set?: Row;
  /** The folder of each column's objects. */
  readonly folders?: Readonly<Record<string, string>>;
}

const tombstone = { contributor_id: null, alias: 'former-*', body: null, tombstoned: true };

const account: Owner = (row) => row['account_id'];

function fatesOf(tables: Tables): Fate[] {
  const via = (column: string, table: string, key: string, owner: Owner): Owner => {
    const owners = new Map(tables[table]!.map((row) => [row[key], owner(row)]));
    return (row) => owners.get(row[column]);
  };
  const deviceIn = (column: string): Owner => via(column, 'account_contributor_bindings', 'contributor_id', account);
  const device = deviceIn('contributor_id');
  const address = via('address', 'account_addresses', 'address', account);
  const photo = via('session_id', 'evidence_sessions', 'id', device);
  const job: Owner = (row) => {
    const { owner = {} } = row['payload'] as { owner?: Row };
    return account(owner) ?? device(owner);
  };
  const each = (action: Fate['action'], owner: Owner, names: string, set?: Row, folders?: Fate['folders']): Fate[] =>
    names.split(' ').map((table) => ({ table, action, owner, set, folders }));
  return [
    each('delete', account, 'account_addresses account_provider_links sessions account_contributor_bindings'),
    each('delete', (row) => address({ address: String(row['address']).trim().toLowerCase() }), 'code_verifiers'),
    each('delete', device, 'contributor_device_keys contributor_nonces feedback_votes helpfulness_votes'),
    each('delete', via('device_key_id', 'contributor_device_keys', 'id', device), 'contributor_challenges'),
    each('delete', device, 'evidence_sessions'),
    each('delete', photo, 'evidence_objects', {}, { storage_key: 'final', id: 'quarantine' }),
    each('delete', via('object_id', 'evidence_objects', 'id', photo), 'evidence_copies', {}, { storage_key: 'copies' }),
    each('delete', device, 'training_derivatives', {}, { storage_key: 'training' }),
    each('delete', job, 'jobs'),
    each('delete', via('job_id', 'jobs', 'id', job), 'job_deduplication_keys'),
    each('redact', (row) => row['id'], 'accounts', { status: 'deleted', alias: 'former-*', home_postcode: null }),
    each('redact', account, 'account_key_credentials', { unsalted_lookup: null, salt: null, salted_verifier: null }),
    each('redact', device, 'training_consents', { status: 'withdrawn' }),
    each('redact', account, 'export_ledger', { archive_key: null }, { archive_key: 'exports' }),
    each('unlink', device, 'feedback_comments feedback_replies', tombstone),
    each('unlink', device, 'ratings', { contributor_id: null, stars: null, tombstoned: true }),
    each('unlink', device, 'observations confirmations disputes', { contributor_id: 'anon-*' }),
    each('unlink', deviceIn('reporter_contributor_id'), 'moderation_cases', {
      reporter_contributor_id: null,
      report: null,
    }),
    each('retain', account, 'account_binding_audit account_link_audit account_recovery_audit'),
    each('retain', device, 'trust.duplicate_signal_hashes'),
    each('retain', (row) => row['actor_account_id'], 'moderation_cases'),
  ].flat();
}

/** A receipt's counts, under names such as "delete sessions: rows". Those that are zero are left out. */
export type Counts = Record<string, number>;

export function addCount(
  counts: Counts,
  { action, table }: Record<'action' | 'table', string>,
  measure: string,
  count: number,
): void {
  const name = `${action} ${table}: ${measure}`;
  if (count > 0) counts[name] = (counts[name] ?? 0) + count;
}

/** What should be left of `written` once these accounts are erased, and what the receipt of each should count. */
export function afterErasing(
  written: Contents,
  accounts: readonly number[],
): Contents & { counts: Map<unknown, Counts> } {
  const [tables, objects] = [{ ...written.tables }, new Map(written.objects)];
  const counts = new Map<unknown, Counts>(accounts.map((id) => [id, {}]));
  const keysAt = Map.groupBy(objects.keys(), (key) => key.split('/', 2).join('/'));
  for (const fate of fatesOf(written.tables)) {
    tables[fate.table] = tables[fate.table]!.flatMap((row) => {
      const ofOwner = counts.get(fate.owner(row));
      if (!ofOwner) return [row];
      const keys = Object.entries(fate.folders ?? {}).flatMap(
        ([column, folder]) => keysAt.get(`${folder}/${String(row[column])}`) ?? [],
      );
      for (const key of keys) objects.delete(key);
      addCount(ofOwner, fate, 'rows', 1);
      addCount(ofOwner, fate, 'objectsPurged', keys.length);
      return fate.action === 'delete' ? [] : [{ ...row, ...fate.set }];
    });
  }
  return { tables, objects, counts };
}
