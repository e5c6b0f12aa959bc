import type { CasePage } from '../api/schemas/cases.ts';
import { isShortId } from '../cases/short-id.ts';
import { refused, request } from './client.ts';

export async function wholeCaseId(text: string): Promise<string> {
  if (text.length >= 32) return text;
  if (!isShortId(text))
    throw refused('case_not_found', "Give a case's whole ID, or the short one that the admin UI shows.");
  const { cases } = await request<CasePage>('operator', `/admin/cases?search=${text}&limit=200`);
  // The search also finds a subject whose key looks like a short ID.
  const ids = cases.map(({ id }) => id).filter((id) => id.startsWith(text.toLowerCase()));
  if (ids.length === 1) return ids[0]!;
  if (ids.length === 0) throw refused('case_not_found', `No case's ID begins with ${text}.`);
  throw new Error([`The IDs of several cases begin with ${text}. Give one of them whole:`, ...ids].join('\n'));
}
