import type { Control } from '../control/control.ts';
import { Blocked, type Blocker } from '../erasure/blocked.ts';
import { explained } from '../erasure/failures.ts';
import type { Premises } from '../erasure/session.ts';
import type { Connection } from '../stores/postgres/connection.ts';
import { verifiedAmong } from '../stores/postgres/journal.ts';
import { raiseWatermark, readHead, type Watermark } from '../stores/postgres/watermark.ts';
import { postgresStoresOf } from '../stores/stores.ts';

// A gap nearly always follows the watermark closely, so the first page is small.
const [firstPageSize, maxPageSize] = [200, 10_000];

export type Comparison = { readonly store: string } & (
  | {
      /** The journal shows every execution up to this position as verified, and not the next. */
      readonly through: number;
      /** How many positions follow that one. */
      readonly behind: number;
    }
  | { readonly blockers: readonly Blocker[] }
);

interface Page {
  readonly from: number;
  readonly head: number;
  readonly ids: readonly string[];
}

/** `raise` moves each store's watermark up, so that the next comparison starts there. */
type Mode = 'read' | 'raise';

async function compareStore({ call }: Control, connection: Connection, mode: Mode): Promise<Comparison> {
  const head = await readHead(connection);
  await call('notice_restore', { journalled: head.newest });
  let { watermark } = head;
  for (let limit = firstPageSize; ; limit = Math.min(maxPageSize, limit * 4)) {
    const page = await call<Page>('executions_after', { position: watermark.position, token: watermark.token, limit });
    const verified = page.ids.length > 0 ? await verifiedAmong(connection, page.ids) : new Set();
    const gap = page.ids.findIndex((id) => !verified.has(id));
    const shown = gap < 0 ? page.ids : page.ids.slice(0, gap);
    const through = page.from + shown.length;
    if (shown.length > 0) {
      const next: Watermark = { position: through, token: await call('token_at', { position: through }) };
      if (mode === 'raise') await raiseWatermark(connection, page.from > 0 ? watermark : undefined, shown, next);
      watermark = next;
    }
    if (gap >= 0 || through >= page.head) return { store: connection.store, through, behind: page.head - through };
  }
}

/** Holds each store's journal against the ledger, in both directions, reading only what follows its watermark. */
export function compareJournals(control: Control, { inventory, stores }: Premises, mode: Mode): Promise<Comparison[]> {
  return Promise.all(
    postgresStoresOf(inventory).map(async (store) => {
      try {
        using connection = await stores.connect(inventory, store);
        return await compareStore(control, connection, mode);
      } catch (caught) {
        const error = explained(caught, 'reading the journal');
        if (error instanceof Blocked) return { store, blockers: error.blockers };
        throw error;
      }
    }),
  );
}
