import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import pMap from 'p-map';
import { StoreUnavailable } from '../errors.ts';
import { Doubts } from './doubts.ts';
import type { Found, ObjectStore, Place } from './object-store.ts';
import { callEndpoint, postSigned, type Endpoint } from './signed-calls.ts';

interface FoundRemotely extends Found {
  readonly kind: Place['kind'];
}

const concurrency = 4;
/** Short, so that an outage shows soon. The case itself goes on retrying for as long as it takes. */
const retryDelaysMs = [250, 1000];
const retryWithinMs = 4000;
/** 202 promises only to try, and 404 may be a wrong address, so neither confirms. */
const confirmations = new Set([200, 204]);
const refusals = new Set([409, 422]);

/** A system that the application cleans itself, when its endpoint gets a call signed as a Standard Webhook. */
export class HttpStore implements ObjectStore<FoundRemotely> {
  readonly listable = false;
  readonly #name: string;
  readonly #endpoint: Endpoint;
  readonly #inTurn: LimitFunction;

  constructor(name: string, endpoint: Endpoint, maxConnections: number) {
    this.#inTurn = pLimit(maxConnections);
    this.#name = name;
    this.#endpoint = endpoint;
  }

  contains({ kind, name }: Place): boolean {
    return name !== '' && (kind === 'key' || (name !== '/' && name.endsWith('/')));
  }

  /** Any answer will do, so that the endpoint need handle nothing but purges. */
  async ping(): Promise<void> {
    const answer = await this.#inTurn(callEndpoint, this.#endpoint.url, { method: 'HEAD' });
    if (typeof answer === 'string') throw new StoreUnavailable(this.#name, answer);
  }

  async *find(places: readonly Place[]): AsyncGenerator<FoundRemotely[]> {
    const doubts = new Doubts(this.#name);
    const items = doubts.addressable(places, this).map(({ kind, name }) => ({ kind, key: name }));
    if (items.length > 0) yield items;
    doubts.raise();
  }

  async purge(items: readonly FoundRemotely[]): Promise<void> {
    const doubts = new Doubts(this.#name);
    await pMap(items, (item) => this.#purgeOne(item, doubts), { concurrency });
    doubts.raise();
  }

  close(): void {}

  async #purgeOne({ kind, key }: FoundRemotely, doubts: Doubts): Promise<void> {
    const id = `msg_${randomUUID()}`;
    const began = new Date();
    const body = JSON.stringify({ type: 'object.purge', timestamp: began, data: { store: this.#name, [kind]: key } });
    for (let attempt = 0; ; attempt++) {
      const answer = await this.#inTurn(postSigned, this.#endpoint, id, body);
      if (typeof answer === 'number' && confirmations.has(answer)) return;
      if (typeof answer === 'number' && refusals.has(answer))
        return doubts.add(key, `its endpoint refused with ${answer}`);

      const delayMs = retryDelaysMs[attempt];
      if (delayMs === undefined || Date.now() - began.getTime() > retryWithinMs) {
        const cause = typeof answer === 'string' ? answer : `its endpoint answered ${answer}, not 200 or 204`;
        throw new StoreUnavailable(this.#name, cause);
      }
      await sleep(delayMs);
    }
  }
}
