import type { Problem } from '../api/schemas/common.ts';

/** The variables that may hold each caller's credential, the first that is set winning. */
const credentials = {
  application: ['QUIETUS_API_KEY'],
  operator: ['QUIETUS_TOKEN', 'QUIETUS_OPERATOR_TOKEN'],
  reviewer: ['QUIETUS_TOKEN', 'QUIETUS_REVIEWER_TOKEN'],
  administrator: ['QUIETUS_TOKEN', 'QUIETUS_ADMINISTRATOR_TOKEN'],
  anyone: ['QUIETUS_TOKEN', 'QUIETUS_OPERATOR_TOKEN', 'QUIETUS_API_KEY'],
};

export class Refused extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(`${problem.detail}${problem.caseId ? ` It is ${problem.caseId}.` : ''} (${problem.code})\n${problem.remedy}`);
    this.problem = problem;
  }
}

function firstSet(names: string[]): string {
  const value = names.map((name) => process.env[name]).find(Boolean);
  if (!value) throw new Error(`${names[0]} is not set. For \`quietus dev\`, it is in dev.env in the data folder.`);
  return value;
}

/** A GET, or with a body, a POST. */
export async function request<Answer>(as: keyof typeof credentials, route: string, body?: object): Promise<Answer> {
  const base = firstSet(['QUIETUS_URL']).replace(/\/$/, '');
  const headers = { authorization: `Bearer ${firstSet(credentials[as]).trim()}`, 'content-type': 'application/json' };
  const init = body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(base + route, init).catch(() => {
    throw new Error(`Cannot reach Quietus at ${base}. Start it, or correct QUIETUS_URL.`);
  });
  const type = response.headers.get('content-type') ?? '';
  if (type.includes('problem+json')) throw new Refused((await response.json()) as Problem);
  if (!response.ok || !type.includes('json'))
    throw new Error(`${base} answered ${response.status}, and not as Quietus does.`);
  return (await response.json()) as Answer;
}

/** A path whose values stay within their segments. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value)));
}
