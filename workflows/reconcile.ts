import { perform } from './perform.ts';

/** Runs on a Schedule. It is tried as a local activity, so that large erasures cannot keep it from a slot. */
export async function reconcile(): Promise<void> {
  await perform('Deliver what was dropped, and restart lost workflows', { small: true }, (activities) =>
    activities.reconcileCases(),
  );
  await perform('Compare the journals with the ledger, and shred expired addresses', { small: true }, (activities) =>
    activities.watchLedger(),
  );
}
