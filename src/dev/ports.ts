import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export const loopback = '127.0.0.1';

const handedOut = new Set<number>();

/** Whether something on loopback accepts connections at this port. */
export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, loopback);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** The port if `user` can listen on it, or a free one for 0. */
export async function claimPort(port: number, user: string): Promise<number> {
  if (port === 0) return freePort();
  const refusal = await tryToListen(port);
  if (refusal === undefined) return port;
  const cause = refusal === 'EADDRINUSE' ? 'is already in use' : `cannot be used (${refusal})`;
  throw new Error(`Port ${port}, which ${user} needs, ${cause}. Free it, or choose another port.`);
}

export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    // Below the range that the kernel gives to outgoing connections, which could take it while the server starts.
    const port = randomInt(10_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if ((await tryToListen(port)) === undefined) return port;
  }
  throw new Error(`No free port was found on ${loopback}.`);
}

async function tryToListen(port: number): Promise<string | undefined> {
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const server = createServer((socket) => socket.destroy());
  server.once('error', (error: NodeJS.ErrnoException) => resolve(error.code ?? error.message));
  server.listen(port, loopback, () => server.close(() => resolve(undefined)));
  return promise;
}
