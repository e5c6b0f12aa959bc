import { join } from 'node:path';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { Activities } from '../../activities/index.ts';
import type { Plan } from '../../src/cases/execute.ts';

export const emptyQueue = 'empty';

/** Runs `empty`, and the real workflow of a case with activities that do nothing but answer as for this plan. */
export async function startEmptyWorker(
  address: string,
  plan: Plan,
  onErased: (caseId: string) => void,
): Promise<AsyncDisposable> {
  const erased = new Set<string>();
  const activities: Partial<Activities> = {
    nextMove: async (caseId) =>
      erased.has(caseId) ? { to: 'wait', status: 'awaiting_review' } : { to: 'execute', executionId: caseId },
    planExecution: async () => plan,
    default: async () => {},
    recordRevocation: async () => {},
    async verifyExecution({ caseId }) {
      erased.add(caseId);
      onErased(caseId);
      return [];
    },
  };
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = join(import.meta.dirname, 'empty-workflows.ts');
  const worker = await Worker.create({ connection, taskQueue: emptyQueue, workflowsPath, activities });
  const running = worker.run();
  return {
    async [Symbol.asyncDispose]() {
      worker.shutdown();
      await running;
      await connection.close();
    },
  };
}
