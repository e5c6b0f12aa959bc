import { refusalCodes, type RefusalCode } from '../control/refusal-codes.ts';
import type { Problem } from './schemas/common.ts';

/** Apart from the server's code, since the command line loads it too. */
export function problemOf({ code, message, facts }: { code: RefusalCode; message: string; facts?: object }): Problem {
  const [status, title, remedy] = refusalCodes[code];
  return { ...facts, type: `urn:quietus:problem:${code}`, status, code, title, detail: message, remedy };
}
