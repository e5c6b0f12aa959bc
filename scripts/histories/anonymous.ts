import { historyToJSON, type History } from '@temporalio/common/proto-utils';

// These name the host, the process, its paths and its build, or are bulk. A replay reads none of them.
const dropped = new Set([
  'identity',
  'stackTrace',
  'workerVersion',
  'binaryChecksum',
  'prevAutoResetPoints',
  'taskId',
  'requestId',
  'meteringMetadata',
]);

function withoutMachine(key: string, value: unknown): unknown {
  if (dropped.has(key)) return undefined;
  const { normalName } = (key === 'taskQueue' ? value : {}) as { normalName?: string };
  // A sticky queue is named after its worker.
  return normalName ? { name: normalName } : value;
}

/** Temporal's JSON form, one event to a line. */
export function anonymousJson(history: History): string {
  const { events } = JSON.parse(historyToJSON(history)) as { events: unknown[] };
  return `{"events":[\n${events.map((event) => JSON.stringify(event, withoutMachine)).join(',\n')}\n]}\n`;
}
