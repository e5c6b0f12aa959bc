import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Connection } from '@temporalio/client';
import { claimPort, isListening, loopback } from './ports.ts';
import { temporalCommand } from './programs/go-programs.ts';
import { startServerProcess, type RunningServer } from './server-process.ts';

export interface TemporalOptions {
  readonly dir: string;
  readonly port: number;
  /** The Web UI's port. A free one by default. */
  readonly uiPort?: number;
}

export interface DevTemporal extends RunningServer {
  /** As `host:port`. The namespace `default` exists. */
  readonly address: string;
  readonly uiUrl: string;
}

/** Temporal's development server and its Web UI on loopback, with its database under `dir`. */
export async function startTemporal({ dir, ...wanted }: TemporalOptions): Promise<DevTemporal> {
  const port = await claimPort(wanted.port, 'Temporal');
  const uiPort = await claimPort(wanted.uiPort ?? 0, "Temporal's Web UI");
  const temporal = await temporalCommand();
  await mkdir(dir, { recursive: true, mode: 0o700 });

  const address = `${loopback}:${port}`;
  const flags = [
    `--ip=${loopback}`,
    `--port=${port}`,
    `--ui-port=${uiPort}`,
    `--db-filename=${resolve(dir, 'temporal.db')}`,
    '--sqlite-pragma=journal_mode=WAL',
    '--sqlite-pragma=synchronous=NORMAL',
    '--dynamic-config-value=frontend.enableServerVersionCheck=false',
  ];
  const server = await startServerProcess({
    name: 'Temporal',
    command: [...temporal, 'server', 'start-dev', ...flags],
    logFile: resolve(dir, 'temporal.log'),
    // All of its state is in SQLite, which survives this, and an orderly stop waits for every open poll.
    stopSignal: 'KILL',
    isReady: async () => (await isListening(uiPort)) && (await isListening(port)) && serves(address),
    env: { HOME: resolve(dir), TEMPORAL_VERSION_CHECK_DISABLED: '1' },
  });
  return { ...server, address, uiUrl: `http://${loopback}:${uiPort}` };
}

async function serves(address: string): Promise<boolean> {
  const connection = Connection.lazy({ address });
  try {
    await connection.withDeadline(Date.now() + 2000, () =>
      connection.workflowService.describeNamespace({ namespace: 'default' }),
    );
    return true;
  } catch {
    return false;
  } finally {
    await connection.close();
  }
}
