import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Services } from '../cases/services.ts';
import { requireReady } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import type { Logger } from '../log.ts';
import type { WorkerSettings } from '../settings.ts';
import { readMetrics } from './metrics.ts';

export function cannotListen(host: string, port: number): (error: NodeJS.ErrnoException) => never {
  return ({ code, message }) => {
    throw new Error(
      `Cannot listen on port ${port} of ${host}: ${code === 'EADDRINUSE' ? 'it is already in use' : message}.`,
    );
  };
}

/** Serves health and metrics with no credential, on a port of their own so that the API's proxy cannot expose them. */
export async function startMonitor(
  services: Services,
  { host, monitorPort: port }: WorkerSettings,
  log: Logger,
): Promise<AsyncDisposable | undefined> {
  if (port === undefined) return undefined;
  const pages = new Map<string | undefined, () => Promise<string>>([
    ['/healthz', async () => 'ok\n'],
    ['/readyz', () => requireReady(services.control).then(() => 'ok\n')],
    ['/metrics', () => readMetrics(services)],
  ]);
  const server = createServer(({ url }, response) => {
    const send = (status: number, text: string): void =>
      void response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
    const page = pages.get(url?.split('?')[0]);
    if (!page) return send(404, `Ask for ${[...pages.keys()].join(', ')}.\n`);
    page().then(
      (text) => send(200, text),
      (error: unknown) => {
        log.warn({ err: error }, 'A health check or a scrape failed');
        send(503, `${error instanceof Refusal ? error.message : 'The control database does not answer.'}\n`);
      },
    );
  });
  await once(server.listen(port, host), 'listening').catch(cannotListen(host, port));
  return server;
}
