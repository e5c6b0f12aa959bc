import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { calculateJwkThumbprint, CompactSign, compactVerify, createLocalJWKSet, errors, type JWK } from 'jose';

const algorithm = 'EdDSA';
const type = 'quietus-certificate+json';
// What RFC 8410 puts before the 32 bytes of an Ed25519 private key.
const pkcs8Prefix = Buffer.from('302e020100300506032b657004220420', 'hex');

export type PublicKey = Record<'kty' | 'crv' | 'x' | 'kid' | 'alg' | 'use', string>;

/** A certificate that does not verify. The message says why. */
export class NotGenuine extends Error {}

export function signingKeyFrom(seed: Uint8Array): KeyObject {
  return createPrivateKey({ key: Buffer.concat([pkcs8Prefix, seed]), format: 'der', type: 'pkcs8' });
}

export async function publicKeyOf(signingKey: KeyObject): Promise<PublicKey> {
  const jwk = createPublicKey(signingKey).export({ format: 'jwk' });
  return { ...jwk, kid: await calculateJwkThumbprint(jwk), alg: algorithm, use: 'sig' } as PublicKey;
}

export async function sign(signingKey: KeyObject, payload: object): Promise<string> {
  const { kid } = await publicKeyOf(signingKey);
  return new CompactSign(Buffer.from(JSON.stringify(payload)))
    .setProtectedHeader({ alg: algorithm, typ: type, kid })
    .sign(signingKey);
}

/** Decoders forgive stray characters and the spare bits of the last one, so a changed signature could pass. */
const isCanonical = (part: string): boolean => Buffer.from(part, 'base64url').toString('base64url') === part;

export async function verify(jws: string, keys: JWK[]): Promise<{ keyId: string; payload: unknown }> {
  const parts = jws.split('.');
  if (parts.length !== 3 || !parts.every(isCanonical)) throw new NotGenuine('It is damaged, or is not a compact JWS.');
  const { protectedHeader, payload } = await compactVerify(jws, createLocalJWKSet({ keys }), {
    algorithms: [algorithm],
  }).catch((error: unknown) => {
    throw new NotGenuine(
      error instanceof errors.JWKSNoMatchingKey
        ? 'It names none of these keys: another deployment signed it, or it was changed.'
        : 'Its signature does not match: it was changed after it was signed.',
    );
  });
  if (protectedHeader.typ !== type || !protectedHeader.kid)
    throw new NotGenuine('It is signed, but as something else.');
  return { keyId: protectedHeader.kid, payload: JSON.parse(Buffer.from(payload).toString()) };
}
