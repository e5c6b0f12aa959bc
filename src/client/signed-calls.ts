import { Webhook, WebhookVerificationError } from 'standardwebhooks';

interface Event<Type extends string, Data> {
  readonly type: Type;
  /** When it happened, which a retry does not change. */
  readonly timestamp: string;
  readonly data: Data;
}

export type WebhookEvent =
  | Event<'erasure.erased' | 'erasure.completed', { readonly id: string }>
  | Event<'erasure.blocked', { readonly id: string; readonly codes: readonly string[] }>;

/** What a store of `type: http` is asked to purge: a key or a prefix. */
export type PurgeCall = Event<
  'object.purge',
  { readonly store: string } & (
    | { readonly key: string; readonly prefix?: never }
    | { readonly prefix: string; readonly key?: never }
  )
>;

export interface SignedCall {
  /** Exactly as it arrived, before any JSON parser. */
  readonly body: string | Uint8Array;
  readonly headers: Headers | Readonly<Record<string, string | string[] | undefined>>;
}

function verified(secret: string, { body, headers }: SignedCall, family: string): unknown {
  const fields = headers instanceof Headers ? Object.fromEntries(headers) : (headers as Record<string, string>);
  const event = new Webhook(secret).verify(body, fields) as { type?: string } | undefined;
  if (!event?.type?.startsWith(family)) throw new WebhookVerificationError('The call is of another type');
  return event;
}

/** Throws `WebhookVerificationError` unless this secret signed the call within the last five minutes. */
export function verifyWebhook(secret: string, call: SignedCall): WebhookEvent {
  return verified(secret, call, 'erasure.') as WebhookEvent;
}

/** As `verifyWebhook`, for the endpoint behind a store of `type: http`. */
export function verifyPurge(secret: string, call: SignedCall): PurgeCall {
  return verified(secret, call, 'object.purge') as PurgeCall;
}
