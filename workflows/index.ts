export { erasureCase } from './erasure-case.ts';
export { findLateWrites } from './find-late-writes.ts';
export { reconcile } from './reconcile.ts';
export { replayLedger } from './replay-ledger.ts';
export { sweepRetention } from './sweep-retention.ts';
