import type { Control } from '../control/control.ts';
import type { Keyring } from '../control/keyring.ts';
import { prepared } from '../control/prepared.ts';
import type { Captured, Memory } from '../erasure/run.ts';

const pagesAtOnce = 8;

export function normalAddress(address: string): string {
  return address.trim().toLowerCase();
}

export function addressDigest(keys: Keyring, address: string): Buffer {
  return keys.digest('address', normalAddress(address));
}

export function valueDigest(keys: Keyring, identifier: string, value: string): Buffer {
  return keys.digest('value', identifier, value);
}

/** The values as `guard.store_values` takes them. */
export function sealValues(keys: Keyring, values: readonly Captured[]): object[] {
  return values.map(({ identifier, kind, value }) => ({
    identifier,
    kind,
    digest: valueDigest(keys, identifier, value).toString('hex'),
    sealed: keys.seal(value).toString('hex'),
    address: kind === 'email' ? addressDigest(keys, value).toString('hex') : null,
  }));
}

const valuesByCase = prepared(({ prisma, models }) =>
  prisma.prepare({ caseId: 'pg/uuid@1' }, ({ caseId }) =>
    models.CapturedValue.select('identifier', 'kind', 'sealedValue', 'expiresAt').where({ caseId }).prepared.all(),
  ),
);

/** `all` includes the addresses and handles that were captured before a verification. */
export async function capturedValues(control: Control, caseId: string, which: 'all' | 'live'): Promise<Captured[]> {
  return (await valuesByCase(control, { caseId }))
    .filter(({ expiresAt }) => which === 'all' || expiresAt === null)
    .map(({ identifier, kind, sealedValue }) => ({ identifier, kind, value: control.keys.open<string>(sealedValue) }));
}

async function* storedPages({ models, keys }: Control, caseId: string, topic: string): AsyncIterable<string> {
  for (let after = 0; ;) {
    const rows = await models.StoredPage.where({ caseId, topic })
      .where((page) => page.id.gt(after))
      .orderBy((page) => page.id.asc())
      .limit(pagesAtOnce)
      .all();
    for (const { id, sealedPage } of rows) {
      after = id;
      yield keys.open<string>(sealedPage);
    }
    if (rows.length < pagesAtOnce) return;
  }
}

export function memoryOf(control: Control, caseId: string): Memory {
  const { call, keys } = control;
  return {
    values: () => capturedValues(control, caseId, 'live'),
    addValues: (values) => call('add_values', { case: caseId, values: sealValues(keys, values) }),
    pages: (topic) => storedPages(control, caseId, topic),
    addPage: (topic, page) =>
      call('add_page', { case: caseId, topic, digest: keys.digest('page', topic, page), sealedPage: keys.seal(page) }),
  };
}
