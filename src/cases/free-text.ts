import type { Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import type { Captured } from '../erasure/run.ts';
import { capturedValues, normalAddress } from './memory.ts';

/** Refuses text that holds one of the subject's addresses. Their values are fetched only if it could hold any. */
export async function refuseAddresses(
  texts: readonly string[],
  values: () => Promise<readonly Captured[]>,
): Promise<void> {
  const text = texts.join('\n').toLowerCase();
  if (!text.includes('@')) return;
  // Any kind counts, since the subject's key may itself be an address.
  const addresses = (await values()).map(({ value }) => normalAddress(value)).filter((value) => /.@./.test(value));
  if (addresses.some((address) => text.includes(address))) throw new Refusal('address_in_text');
}

/** For text that must be kept although it cannot be checked. */
export function withoutAddresses(text: string): string {
  return text.replaceAll(/\S+/g, (word) => (word.includes('@') ? '[withheld]' : word));
}

export function refuseCaseAddresses(control: Control, caseId: string, texts: readonly string[]): Promise<void> {
  return refuseAddresses(texts, () => capturedValues(control, caseId, 'all'));
}
