import { NotGenuine, verify as verifyJws } from '../certificates/jws.ts';
import {
  certificate,
  publishedKeys,
  type Certificate,
  type PublishedKeys,
  type SignedCertificate,
} from '../api/schemas/certificates.ts';
import { path, request } from './client.ts';
import { readText } from './files.ts';
import { paragraphs, print, table, type Output } from './output.ts';
import { droppedText, outcomesText, outsideText, rulesText, uncountedText } from './report-text.ts';

export async function get(id: string, output: Output): Promise<void> {
  const signed = await request<SignedCertificate>('anyone', path`/v1/erasures/${id}/certificate`);
  print(output, signed, signed.jws);
}

export async function keys(): Promise<void> {
  print({ json: true }, await request<PublishedKeys>('the public', '/.well-known/jwks.json'), '');
}

async function readKeys(file: string): Promise<PublishedKeys['keys']> {
  const text = await readText(file);
  try {
    return publishedKeys.parse(JSON.parse(text.trim())).keys;
  } catch {
    throw new Error(`${file} is not a set of keys in UTF-8. Save one with \`quietus certificate keys\`.`);
  }
}

function certificateText(stated: Certificate): string {
  const { caseId, scopes, rulings, outside, outcomes, proposer, reviewer } = stated;
  return paragraphs(
    table([
      ['Case', caseId],
      ['Received', stated.receivedAt],
      ['Read back clean', stated.readBackAt],
      ['Completed', stated.completedAt],
      ['Deadline', `${stated.deadline} (${stated.regulation})`],
      ['Inventory', stated.inventoryChecksum],
      ['Manifest', stated.manifestChecksum],
      ...rulings.map(({ decision, concerns, kind }) => ['Ruling', `${decision} ${concerns} ${kind}(s)`]),
    ]),
    ...scopes.map(
      ({ name, status, rules }) => `${name}${status === 'dropped' ? `: ${droppedText}` : ''}\n${rulesText(rules)}`,
    ),
    uncountedText(stated.uncountedExecutions),
    outsideText(outside),
    outcomesText({ proposer, reviewer, tasks: outcomes }),
    stated.meaning,
  );
}

/** Reads two files, and calls nothing. */
export async function verify(file: string, options: Output & { keys: string }): Promise<number> {
  const [jws, trusted] = await Promise.all([readText(file), readKeys(options.keys)]);
  try {
    const { keyId, payload } = await verifyJws(jws.trim(), trusted);
    const stated = certificate.parse(payload);
    const verdict = `The certificate is genuine. It was signed with the key ${keyId}.`;
    print(options, { valid: true, keyId, certificate: stated }, paragraphs(verdict, certificateText(stated)));
    return 0;
  } catch (error) {
    if (!(error instanceof NotGenuine)) throw error;
    const detail = `${file} does not verify. ${error.message}`;
    print(options, { valid: false, code: 'not_genuine', detail }, detail);
    return 1;
  }
}
