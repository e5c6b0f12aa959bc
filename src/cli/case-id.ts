import type { CasePage } from '../api/schemas/cases.ts';
import { isShortId } from '../cases/short-id.ts';
import { request } from './client.ts';

export async function wholeCaseId(text: string): Promise<string> {
  if (!isShortId(text)) return text;
  const { cases } = await request<CasePage>('operator', `/admin/cases?search=${text}&limit=200`);
  // The search also finds a subject whose key looks like a short ID.
  const ids = cases.map(({ id }) => id).filter((id) => id.startsWith(text.toLowerCase()));
  if (ids.length === 1) return ids[0]!;
  if (ids.length === 0) throw new Error(`No case's ID begins with ${text}.`);
  throw new Error([`The IDs of several cases begin with ${text}. Give one of them whole:`, ...ids].join('\n'));
}
