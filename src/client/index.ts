export { WebhookVerificationError } from 'standardwebhooks';
export type { Certificate, SignedCertificate } from '../api/schemas/certificates.ts';
export type { Problem, Status } from '../api/schemas/common.ts';
export type { Acknowledgement, Erasure, ErasureRequest, Report } from '../api/schemas/erasures.ts';
export { Quietus, type QuietusOptions } from './quietus.ts';
export { verifyPurge, verifyWebhook, type PurgeCall, type SignedCall, type WebhookEvent } from './signed-calls.ts';
export { Refused, Unreachable } from './transport.ts';
