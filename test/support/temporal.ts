import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { fromSetup } from './run.ts';

/** A namespace of its own on the shared Temporal server. */
export async function createNamespace(): Promise<{ address: string; namespace: string }> {
  const address = fromSetup('QUIETUS_TEST_TEMPORAL_ADDRESS');
  const namespace = `test-${randomUUID()}`;
  const connection = await Connection.connect({ address });
  try {
    await connection.workflowService.registerNamespace({
      namespace,
      workflowExecutionRetentionPeriod: { seconds: 86_400 },
    });
  } finally {
    await connection.close();
  }
  return { address, namespace };
}

/** Left alone, they would go on starting workflows on the server that other tests share. */
export async function deleteSchedules({ address, namespace }: { address: string; namespace: string }): Promise<void> {
  const client = new Client({ connection: await Connection.connect({ address }), namespace });
  for await (const { scheduleId } of client.schedule.list()) await client.schedule.getHandle(scheduleId).delete();
  await client.connection.close();
}
