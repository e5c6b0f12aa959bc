import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

/** Stands in front of a shared server on loopback, so that one test can have it go down. */
export async function startRelay(targetPort: number) {
  const sockets = new Set<Socket>();
  let isUp = true;
  let peak = 0;
  const server = createServer({ noDelay: true }, (socket) => {
    if (!isUp) return void socket.destroy();
    peak = Math.max(peak, sockets.add(socket).size);
    pipeline(socket, connect({ port: targetPort, host: '127.0.0.1', noDelay: true }), socket, () =>
      sockets.delete(socket),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const down = () => {
    isUp = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: (server.address() as AddressInfo).port,
    /** The most connections that have been open at once. */
    peak: () => peak,
    down,
    up: () => void (isUp = true),
    async [Symbol.asyncDispose]() {
      down();
      await server[Symbol.asyncDispose]();
    },
  };
}
