import { Changes } from '../control/changes.ts';
import { openControl } from '../control/control.ts';
import type { Logger } from '../log.ts';
import { cannotListen, startMonitor } from '../operations/monitor.ts';
import type { ApiSettings } from '../settings.ts';
import { Stores } from '../stores/stores.ts';
import { Dispatcher } from '../temporal/dispatcher.ts';
import { buildApp } from './app.ts';

export interface RunningApi extends AsyncDisposable {
  readonly url: string;
}

/** `env` names the stores. It starts without them, and without Temporal, since a request can still be recorded. */
export async function startApi(settings: ApiSettings, env: NodeJS.ProcessEnv, log: Logger): Promise<RunningApi> {
  await using parts = new AsyncDisposableStack();
  const control = parts.use(await openControl(settings));
  const stores = parts.adopt(new Stores(env, { maxConnections: settings.storeConnections }), (opened) =>
    opened.close(),
  );
  const changes = parts.use(new Changes(settings.databaseUrl));
  const dispatcher = parts.use(new Dispatcher(settings.temporal, log));
  const app = await buildApp({ control, stores, changes, dispatcher, settings }, log);
  parts.defer(() => app.close());

  const { host, port } = settings;
  const url = await app.listen({ host, port }).catch(cannotListen(host, port));
  parts.use(await startMonitor({ control, stores }, settings, log));
  const running = parts.move();
  return { url, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
