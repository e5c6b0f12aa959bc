import type { Webhook } from 'standardwebhooks';
import { failureCode } from './failure-code.ts';

const callLimitMs = 10_000;

export interface Endpoint {
  readonly url: URL;
  readonly signer: Webhook;
}

/** Undefined unless it is an http or https URL with no credentials, which `fetch` would refuse. */
export function endpointUrl(address: string): URL | undefined {
  const url = URL.parse(address);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** The status of the answer, or the code of the failure. A redirect is not followed, since a body may name a person. */
export async function callEndpoint(url: URL, request: RequestInit): Promise<number | string> {
  try {
    const response = await fetch(url, { ...request, redirect: 'manual', signal: AbortSignal.timeout(callLimitMs) });
    await response.body?.cancel();
    return response.status;
  } catch (error) {
    return failureCode(error);
  }
}

/** Posts JSON, signed as a Standard Webhook. A retry keeps its ID, and gets a fresh timestamp. */
export function postSigned({ url, signer }: Endpoint, id: string, body: string): Promise<number | string> {
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': signer.sign(id, now, body),
  };
  return callEndpoint(url, { method: 'POST', body, headers });
}
