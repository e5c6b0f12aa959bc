import { fileURLToPath } from 'node:url';
import { Webhook } from 'standardwebhooks';
import type { StoreEntry } from '../../inventory/format.ts';
import { StoreUnavailable } from '../errors.ts';
import { FileStore } from './files.ts';
import { HttpStore } from './http.ts';
import type { ObjectStore } from './object-store.ts';
import { readS3Address } from './s3-address.ts';
import { S3Store } from './s3.ts';
import { endpointUrl } from './signed-calls.ts';

const minSecretBytes = 24;

export const defaultConnections = 10;

/** Does no I/O. A variable that is missing or malformed is named in a `StoreUnavailable`, and its value never is. */
export function openObjectStore(
  name: string,
  entry: StoreEntry,
  env: NodeJS.ProcessEnv,
  maxConnections = defaultConnections,
): ObjectStore {
  const refuse = (variable: string, fault: string): never => {
    throw new StoreUnavailable(name, `${variable} ${fault}`);
  };
  const read = (variable: string): string => env[variable] || refuse(variable, 'is not set');
  const address = read(entry.env);

  if (entry.type === 'http') {
    const url = endpointUrl(address) ?? refuse(entry.env, 'must be an http or https URL with no credentials in it');
    const variable = entry.secretEnv ?? `${entry.env}_SECRET`;
    const signer =
      signerOf(read(variable)) ?? refuse(variable, `must be whsec_ and ${minSecretBytes} or more bytes in base64`);
    return new HttpStore(name, { url, signer }, maxConnections);
  }

  const store = openByScheme(name, address, env, maxConnections);
  return typeof store === 'string' ? refuse(entry.env, store) : store;
}

function openByScheme(
  name: string,
  address: string,
  env: NodeJS.ProcessEnv,
  maxConnections: number,
): ObjectStore | string {
  const malformed = 'must be s3://bucket/prefix or file:///folder';
  try {
    const url = new URL(address);
    if (url.protocol === 's3:') {
      const s3 = readS3Address(url, env);
      return typeof s3 === 'string' ? s3 : new S3Store(name, s3, maxConnections);
    }
    // A URL parser reads `file:media` as /media, and drops what follows ? or #. Either would be the wrong folder.
    if (!address.startsWith('file://') || /[?#]/.test(address)) return malformed;
    if (url.pathname === '/') return 'must name a folder, not the whole file system';
    return new FileStore(name, fileURLToPath(url));
  } catch {
    return malformed;
  }
}

function signerOf(secret: string): Webhook | undefined {
  try {
    const key = Uint8Array.fromBase64(secret.replace(/^whsec_/, ''));
    return key.length >= minSecretBytes ? new Webhook(key, { format: 'raw' }) : undefined;
  } catch {
    return undefined;
  }
}
