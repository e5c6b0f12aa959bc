import { setInterval } from 'node:timers/promises';
import type { S3 } from '@aws-sdk/client-s3';
import pLimit, { type LimitFunction } from 'p-limit';
import { failureCode } from './failure-code.ts';
import type { S3Address } from './s3-address.ts';

const checkEveryMs = 5000;
const checkLimitMs = 8000;
const callLimitMs = 300_000;

type Call<Answer> = (s3: S3, options: { abortSignal: AbortSignal }) => Promise<Answer>;

/** Calls to one bucket. A slow call may go on for minutes, but only while the server shows signs of life. */
export class S3Calls {
  readonly #address: S3Address;
  readonly #inTurn: LimitFunction;
  #client: Promise<S3> | undefined;
  #check: Promise<boolean> | undefined;

  constructor(address: S3Address, maxConnections: number) {
    // One is kept for the check, which would take a queue of slow calls for an outage.
    this.#inTurn = pLimit(Math.max(1, maxConnections - 1));
    this.#address = address;
  }

  async send<Answer>(call: Call<Answer>): Promise<Answer> {
    // The SDK takes a while to load, which commands that never reach S3 should not pay.
    const s3 = await (this.#client ??= import('@aws-sdk/client-s3').then((sdk) => new sdk.S3(this.#address.client)));
    const done = new AbortController();
    try {
      return await Promise.race([this.#inTurn(call, s3, { abortSignal: done.signal }), this.#outage(s3, done.signal)]);
    } finally {
      done.abort();
    }
  }

  close(): void {
    void this.#client?.then((s3) => s3.destroy()).catch(() => undefined);
  }

  async #outage(s3: S3, signal: AbortSignal): Promise<never> {
    const deadline = Date.now() + callLimitMs;
    for await (const _ of setInterval(checkEveryMs, undefined, { signal })) {
      this.#check ??= this.#answers(s3).finally(() => (this.#check = undefined));
      if (!(await this.#check) || Date.now() > deadline) break;
    }
    throw new DOMException('The server does not answer', 'TimeoutError');
  }

  async #answers(s3: S3): Promise<boolean> {
    try {
      await s3.headBucket({ Bucket: this.#address.bucket }, { abortSignal: AbortSignal.timeout(checkLimitMs) });
      return true;
    } catch (error) {
      return isRefusal(error);
    }
  }
}

/** Whether the server understood the call and will not do it for this caller. */
export function isRefusal(error: unknown): boolean {
  if (!Error.isError(error) || !('$metadata' in error)) return false;
  const { $metadata: metadata } = error;
  const forbidden = metadata instanceof Object && 'httpStatusCode' in metadata && metadata.httpStatusCode === 403;
  return forbidden && !/^(InvalidAccessKeyId|SignatureDoesNotMatch|RequestTimeTooSkewed)$/.test(failureCode(error));
}
