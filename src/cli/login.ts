import { on, once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { CommandLineClient, Me } from '../api/schemas/staff.ts';
import { beginFlow, finishFlow } from '../auth/code-flow.ts';
import { refused, request } from './client.ts';
import { plain, print, type Output } from './output.ts';

const loopback = '127.0.0.1';
const patienceMinutes = 10;

/** Any page may call a loopback port, so only the request that holds the state ends the wait. */
async function providersAnswer(server: Server, state: string): Promise<URLSearchParams> {
  const signal = AbortSignal.timeout(patienceMinutes * 60_000);
  const requests = on(server, 'request', { signal }) as AsyncIterable<[IncomingMessage, ServerResponse]>;
  try {
    for await (const [{ url = '' }, response] of requests) {
      const answer = URL.parse(url, `http://${loopback}`)?.searchParams;
      const isOurs = answer?.get('state') === state;
      response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' });
      response.end(isOurs ? 'Go back to your terminal. You can close this tab.' : 'No sign-in waits for this.');
      if (isOurs) return answer;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  throw new Error(`Nobody signed in within ${patienceMinutes} minutes.`);
}

async function signIn({ audience, scope, ...known }: CommandLineClient, port: number): Promise<string> {
  const server = createServer();
  await once(server.listen(port, loopback), 'listening').catch((cause: unknown) => {
    throw new Error(`Cannot listen on port ${port}. Free it, or give --port one that the provider allows.`, { cause });
  });
  // A browser opens spare connections, which would keep the command from ending.
  using _ = { [Symbol.dispose]: () => server.close().closeAllConnections() };
  const client = { ...known, redirectUri: `http://${loopback}:${(server.address() as AddressInfo).port}/callback` };
  const { url, checks } = await beginFlow(client, { audience, scope, prompt: 'login' }).catch((cause: unknown) => {
    throw new Error(`Cannot reach the identity provider at ${client.issuer}.`, { cause });
  });
  console.error(`Sign in at this address, in a browser on this machine:\n${url.href}`);
  const answer = await providersAnswer(server, checks.expectedState);
  const refusal = answer.get('error_description') ?? answer.get('error');
  if (refusal) throw new Error(`The identity provider refused: ${refusal}`);
  const { accessToken } = await finishFlow(client, answer.toString(), checks).catch((cause: unknown) => {
    throw new Error(`The identity provider gave no token. ${client.clientId} must be a public client.`, { cause });
  });
  return accessToken;
}

/** Stores nothing. Only the token goes to standard output, for a shell to keep. */
export async function login(options: Output & { port: number }): Promise<void> {
  const token = await signIn(await request('the public', '/admin/auth/command-line'), options.port);
  const me = await request<Me>({ token }, '/admin/me');
  if (me.assurance !== 'aal2') throw refused('assurance_too_low', 'The token shows no second factor.');
  if (!me.staff) throw refused('not_permitted', `The sub ${me.oidcSubject} was never added as staff, or was revoked.`);
  console.error(plain(`Signed in as ${me.staff.name}.`));
  print(options, { token, staff: me.staff }, token);
}
