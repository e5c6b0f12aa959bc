import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import type { Call } from './call.ts';

const ivBytes = 12;
const tagBytes = 16;

function encrypt(key: Uint8Array, plain: Uint8Array): Buffer {
  const iv = randomBytes(ivBytes);
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  return Buffer.concat([iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

function decrypt(key: Uint8Array, sealed: Uint8Array): Buffer {
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, ivBytes), { authTagLength: tagBytes });
  decipher.setAuthTag(sealed.subarray(-tagBytes));
  return Buffer.concat([decipher.update(sealed.subarray(ivBytes, -tagBytes)), decipher.final()]);
}

function wrappingKey(secret: string, name: string): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', secret, 'quietus', name, 32));
}

export function wrapKey(secret: string, name: string, key: Uint8Array): Buffer {
  return encrypt(wrappingKey(secret, name), key);
}

export function unwrapKey(secret: string, name: string, wrapped: Uint8Array): Buffer {
  try {
    return decrypt(wrappingKey(secret, name), wrapped);
  } catch {
    throw new Error(
      "QUIETUS_SECRET does not open this control database's keys. Set the secret that it was last given.",
    );
  }
}

export interface Keyring {
  /** Encrypts any JSON value. */
  seal(value: unknown): Buffer;
  open<T>(sealed: Uint8Array): T;
  /** A keyed digest. The purpose keeps equal values of different meaning apart. */
  digest(purpose: string, ...parts: unknown[]): Buffer;
  /** The Ed25519 private key that signs certificates. */
  readonly signingSeed: Uint8Array;
}

/** Makes the permanent keys on first use. It throws when the secret is not the one that wrapped them. */
export async function loadKeyring(call: Call, secret: string): Promise<Keyring> {
  const permanentKey = async (name: string): Promise<Buffer> =>
    unwrapKey(
      secret,
      name,
      await call<Buffer>('ensure_key', { name, wrapped: wrapKey(secret, name, randomBytes(32)) }),
    );
  const encryptionKey = await permanentKey('encryption');
  const digestKey = await permanentKey('digest');
  return {
    signingSeed: await permanentKey('signing'),
    seal: (value) => encrypt(encryptionKey, Buffer.from(JSON.stringify(value))),
    open: (sealed) => JSON.parse(decrypt(encryptionKey, sealed).toString()) as never,
    digest: (...parts) => createHmac('sha256', digestKey).update(JSON.stringify(parts)).digest(),
  };
}
