import { extname, join } from 'node:path';
import {
  bundleWorkflowCode,
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
  type WorkflowBundle,
} from '@temporalio/worker';
import { createActivities } from '../../activities/index.ts';
import { smallStepsQueueOf } from '../../workflows/queues.ts';
import { openControl } from '../control/control.ts';
import type { Logger } from '../log.ts';
import { startMonitor } from '../operations/monitor.ts';
import type { WorkerSettings } from '../settings.ts';
import { Stores } from '../stores/stores.ts';
import { startCourier } from '../webhooks/courier.ts';
import { Dispatcher } from './dispatcher.ts';
import { ensureSchedules } from './schedules.ts';

export interface RunningWorker extends AsyncDisposable {
  /** Rejects if the worker fails by itself. */
  readonly stopped: Promise<void>;
}

let bundle: Promise<WorkflowBundle> | undefined;
let runtime: Runtime | undefined;

/** Made once in a process. It takes a second or two, so a caller may begin it early. */
export function workflowBundle(): Promise<WorkflowBundle> {
  const workflowsPath = join(import.meta.dirname, '../../workflows', `index${extname(import.meta.filename)}`);
  return (bundle ??= bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') }));
}

function installRuntime(log: Logger): void {
  const logger = new DefaultLogger('WARN', ({ level, message, meta = {} }) => {
    // The poller of the small steps' queue is meant to have none.
    if (message.startsWith('No workflows registered')) return;
    const fields = { caseId: meta['workflowId'] as unknown, err: meta['error'] as unknown };
    log[level === 'ERROR' ? 'error' : 'warn'](fields, message);
  });
  runtime ??= Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
}

export async function startWorker(
  settings: WorkerSettings,
  env: NodeJS.ProcessEnv,
  log: Logger,
): Promise<RunningWorker> {
  await using parts = new AsyncDisposableStack();
  const control = parts.use(await openControl(settings));
  const stores = parts.adopt(new Stores(env, { maxConnections: settings.storeConnections }), (opened) =>
    opened.close(),
  );
  const { connectionOptions, namespace, taskQueue } = settings.temporal;
  // Only now, since a runtime that no connection has used would keep a failed process alive.
  installRuntime(log);
  const connection = await NativeConnection.connect(connectionOptions).catch((error: unknown) => {
    throw new Error(`Cannot reach Temporal at ${connectionOptions.address}. Check TEMPORAL_ADDRESS.`, { cause: error });
  });
  parts.defer(() => connection.close());
  const dispatcher = parts.use(new Dispatcher(settings.temporal, log));
  const common = {
    connection,
    namespace,
    activities: createActivities({ control, stores }, dispatcher, log),
    // Long steps get at most half of a store's connections, so that a huge subject cannot hold up the small ones.
    maxConcurrentActivityTaskExecutions: Math.max(2, Math.floor(settings.storeConnections / 2)),
    maxHeartbeatThrottleInterval: '3 seconds',
  } as const;
  const workers = [
    await Worker.create({
      ...common,
      taskQueue,
      workflowBundle: await workflowBundle(),
      maxConcurrentLocalActivityExecutions: settings.storeConnections,
      // Soon after a worker dies, its cases go to another.
      stickyQueueScheduleToStartTimeout: '2 seconds',
    }),
    await Worker.create({ ...common, taskQueue: smallStepsQueueOf(taskQueue), maxConcurrentActivityTaskPolls: 2 }),
  ];
  const runs = workers.map((worker) => worker.run());
  const stopped = Promise.race(runs);
  parts.defer(async () => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    log.info('The worker is stopping');
    await Promise.allSettled(runs);
    await stopped;
  });
  await ensureSchedules(control, dispatcher);
  parts.use(startCourier(control, log));
  parts.use(await startMonitor({ control, stores }, settings, log));
  const running = parts.move();
  return { stopped, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
