import { setTimeout as sleep } from 'node:timers/promises';
import { problemOf } from '../api/problem-of.ts';
import { Refused, send } from '../client/transport.ts';
import type { RefusalCode } from '../control/refusal-codes.ts';

export { path, Refused } from '../client/transport.ts';

const maxRateLimitWaits = 3;

/** The variables that may hold each caller's credential, the first that is set winning. */
const credentials = {
  application: ['QUIETUS_API_KEY'],
  operator: ['QUIETUS_TOKEN', 'QUIETUS_OPERATOR_TOKEN'],
  reviewer: ['QUIETUS_TOKEN', 'QUIETUS_REVIEWER_TOKEN'],
  administrator: ['QUIETUS_TOKEN', 'QUIETUS_ADMINISTRATOR_TOKEN'],
  anyone: ['QUIETUS_TOKEN', 'QUIETUS_OPERATOR_TOKEN', 'QUIETUS_API_KEY'],
};

/** An empty one is not passed over: after a failed `quietus login`, the next would act as someone else. */
function firstSet(names: string[]): string {
  const name = names.find((each) => process.env[each] !== undefined) ?? names[0]!;
  const value = process.env[name]?.trim();
  if (value && /^[!-~]+$/.test(value)) return value;
  const fault = value ? 'must be one word of ASCII' : value === '' ? 'is empty' : 'is not set';
  const login = name === 'QUIETUS_TOKEN' ? ' `quietus login` prints one.' : '';
  throw new Error(`${name} ${fault}.${login} For \`quietus dev\`, it is in dev.env in the data folder.`);
}

/** For what the command line sees by itself, under the code that the API has for it. */
export const refused = (code: RefusalCode, message: string): Refused => new Refused(problemOf({ code, message }));

type Caller = keyof typeof credentials | 'the public' | { readonly token: string };

function credentialOf(as: Caller): string | undefined {
  if (typeof as === 'object') return as.token;
  return as === 'the public' ? undefined : firstSet(credentials[as]);
}

/** A GET, or with a body, a POST. It waits out the rate limit, so that a long command does not stop halfway. */
export async function request<Answer>(as: Caller, route: string, body?: object): Promise<Answer> {
  const url = firstSet(['QUIETUS_URL']);
  const credential = credentialOf(as);
  for (let waits = 0; ; waits++) {
    try {
      return await send<Answer>({ url, credential }, route, body);
    } catch (error) {
      if (!(error instanceof Refused && error.code === 'rate_limited') || waits === maxRateLimitWaits) throw error;
      const seconds = error.retryAfterSeconds ?? 1;
      console.error(`Waiting ${seconds} s for the API's rate limit.`);
      await sleep(seconds * 1000);
    }
  }
}
