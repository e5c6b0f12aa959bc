import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

const sliceBytes = 4 * 1024 * 1024;

export const digestOfText = (text: string): string => bytesToHex(sha256(utf8ToBytes(text)));

/** A slice at a time, since the browser's own digest needs the whole file in memory. */
export async function digestOfFile(file: File): Promise<string> {
  const digest = sha256.create();
  for (let start = 0; start < file.size; start += sliceBytes) {
    digest.update(new Uint8Array(await file.slice(start, start + sliceBytes).arrayBuffer()));
  }
  return bytesToHex(digest.digest());
}
