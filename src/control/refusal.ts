import { z } from 'zod';
import { refusalCodes, type RefusalCode } from './refusal-codes.ts';

/** A request that the rules turn down. Nothing in it is personal. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: RefusalCode;
  readonly facts: Record<string, unknown>;

  constructor(code: RefusalCode, { detail, facts = {} }: { detail?: string; facts?: Record<string, unknown> } = {}) {
    super(detail ?? refusalCodes[code][1]);
    this.code = code;
    this.facts = facts;
  }
}

export const refusalCode = z.enum(Object.keys(refusalCodes) as RefusalCode[]);

const raised = z.object({ code: z.literal('QU001'), message: refusalCode, detail: z.string() });

/** Turns what `guard.require` raised into a Refusal, and leaves other errors as they are. */
export function rethrowAsRefusal(error: unknown): never {
  const { data } = raised.safeParse(error);
  throw data ? new Refusal(data.message, { facts: JSON.parse(data.detail) as Record<string, unknown> }) : error;
}
