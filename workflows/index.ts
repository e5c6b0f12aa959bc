export { erasureCase } from './erasure-case.ts';
export { reconcile } from './reconcile.ts';
