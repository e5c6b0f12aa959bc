import type { Problem } from '../api/schemas/common.ts';

/** Quietus answered, and said no. */
export class Refused extends Error {
  override readonly name = 'Refused';
  /** Stable, such as `subject_not_found` or `case_open`. */
  readonly code: string;
  readonly problem: Problem;
  readonly retryAfterSeconds: number | undefined;

  constructor(problem: Problem, retryAfterSeconds?: number) {
    super(`${problem.detail}${problem.caseId ? ` It is ${problem.caseId}.` : ''} (${problem.code})\n${problem.remedy}`);
    this.code = problem.code;
    this.problem = problem;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** No answer came from Quietus, so the request may or may not have taken effect. */
export class Unreachable extends Error {
  override readonly name = 'Unreachable';
}

export interface Connection {
  readonly url: string;
  readonly credential?: string;
  readonly timeoutMs?: number;
}

/** A GET, or with a body, a POST. */
export async function send<Answer>(
  { url, credential, timeoutMs }: Connection,
  route: string,
  body?: object,
): Promise<Answer> {
  const base = url.replace(/\/$/, '');
  const lost = (cause: unknown): never => {
    throw new Unreachable(`Cannot reach Quietus at ${base}. Start it, or correct QUIETUS_URL.`, { cause });
  };
  const response = await fetch(base + route, {
    headers: {
      'content-type': 'application/json',
      ...(credential && { authorization: `Bearer ${credential.trim()}` }),
    },
    signal: timeoutMs === undefined ? null : AbortSignal.timeout(timeoutMs),
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  }).catch(lost);

  const type = response.headers.get('content-type') ?? '';
  if (type.includes('problem+json')) {
    const retryAfter = Number(response.headers.get('retry-after')) || undefined;
    throw new Refused((await response.json().catch(lost)) as Problem, retryAfter);
  }
  if (response.ok && type.includes('json')) return (await response.json().catch(lost)) as Answer;
  await response.body?.cancel();
  throw new Unreachable(`${base} answered ${response.status}, and not as Quietus does.`);
}

/** A path whose values stay within their segments. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value)));
}
