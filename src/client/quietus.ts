import type { SignedCertificate } from '../api/schemas/certificates.ts';
import type { Acknowledgement, Erasure, ErasureRequest, Report } from '../api/schemas/erasures.ts';
import { path, send, Unreachable, type Connection } from './transport.ts';

export interface QuietusOptions {
  /** `QUIETUS_URL` by default. */
  readonly url?: string;
  /** `QUIETUS_API_KEY` by default. */
  readonly apiKey?: string;
  /** For each call. 30 seconds by default; `erase` may take ten when all is well. */
  readonly timeoutMs?: number;
}

/** The application's side of the API. A call throws `Refused` or `Unreachable`, and is safe to repeat. */
export class Quietus {
  readonly #connection: Connection;

  constructor({
    url = process.env['QUIETUS_URL'],
    apiKey = process.env['QUIETUS_API_KEY'],
    timeoutMs = 30_000,
  }: QuietusOptions = {}) {
    if (!url) throw new TypeError('Give Quietus a `url`, or set QUIETUS_URL.');
    if (!apiKey) throw new TypeError('Give Quietus an `apiKey`, or set QUIETUS_API_KEY.');
    this.#connection = { url, credential: apiKey, timeoutMs };
  }

  /** Opens a case. Store `id` first: the same request again gets the same case, even once the account is gone. */
  erase(request: ErasureRequest): Promise<Acknowledgement> {
    return send(this.#connection, '/v1/erasures', request);
  }

  get(id: string): Promise<Erasure> {
    return send(this.#connection, path`/v1/erasures/${id}`);
  }

  report(id: string): Promise<Report> {
    return send(this.#connection, path`/v1/erasures/${id}/report`);
  }

  /** Refused with `not_completed` until the case is. */
  certificate(id: string): Promise<SignedCertificate> {
    return send(this.#connection, path`/v1/erasures/${id}/certificate`);
  }

  /** Whether a value of `subject`, or of another identifier of kind `id`, belongs to someone erased. */
  async isSuppressed(identifier: string, value: string): Promise<boolean> {
    const route = '/v1/suppressions/check';
    const { suppressed } = await send<{ suppressed?: unknown }>(this.#connection, route, { identifier, value });
    // Some other server's JSON must not read as "go ahead".
    if (typeof suppressed !== 'boolean')
      throw new Unreachable(`${this.#connection.url} did not answer as Quietus does.`);
    return suppressed;
  }
}
