import type { Problem } from '../../api/schemas/common.ts';

export type Fault = Pick<Problem, 'code' | 'detail' | 'remedy' | 'caseId'>;

const patienceMs = 60_000;

const noAnswer: Fault = {
  code: 'no_answer',
  detail: 'Quietus did not answer.',
  remedy: 'Check your connection, and try again.',
};

/** What the API refused, or that its answer was lost. */
export class ApiError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.detail);
    this.fault = fault;
  }
}

export function faultOf(error: unknown): Fault {
  if (error instanceof ApiError) return error.fault;
  return { code: 'page_error', detail: 'This page met an unexpected error.', remedy: 'Load it again.' };
}

function lost(): never {
  throw new ApiError(noAnswer);
}

async function send<Answer>(path: string, body?: object): Promise<Answer> {
  // Without this header the API ignores the session's cookie, and no other site can set it.
  const headers = { 'x-requested-by': 'quietus-admin', ...(body && { 'content-type': 'application/json' }) };
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(path, { headers, signal: AbortSignal.timeout(patienceMs), ...post }).catch(lost);
  const answer: unknown = await response.json().catch(lost);
  if (response.ok) return answer as Answer;
  const isProblem = response.headers.get('content-type')?.startsWith('application/problem+json');
  throw new ApiError(isProblem ? (answer as Problem) : noAnswer);
}

export const get = <Answer>(path: string): Promise<Answer> => send(path);
export const post = <Answer>(path: string, body: object = {}): Promise<Answer> => send(path, body);
