import { expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { isListening } from '../../src/dev/ports.ts';
import { startTemporal } from '../../src/dev/temporal.ts';
import { temporaryFolder } from '../support/run.ts';
import { createNamespace } from '../support/temporal.ts';

async function connect({ address, namespace = 'default' }) {
  const connection = await Connection.connect({ address });
  return { workflow: new Client({ connection, namespace }).workflow, [Symbol.asyncDispose]: () => connection.close() };
}

test('a workflow survives a restart on another port, and the Web UI is served', async () => {
  const dir = temporaryFolder();
  let uiUrl;
  {
    await using first = await startTemporal({ dir, port: 0 });
    await using client = await connect(first);
    await client.workflow.start('waiting', { workflowId: 'kept', taskQueue: 'nobody' });
    ({ uiUrl } = first);
    expect(await (await fetch(uiUrl)).text()).toMatch(/<html/i);
  }
  expect(await isListening(Number(new URL(uiUrl).port))).toBe(false);

  await using second = await startTemporal({ dir, port: 0 });
  await using client = await connect(second);
  expect((await client.workflow.getHandle('kept').describe()).status.name).toBe('RUNNING');
});

test('a test namespace is usable at once, and sees no other', async () => {
  await using one = await connect(await createNamespace());
  await using other = await connect(await createNamespace());
  await one.workflow.start('waiting', { workflowId: 'mine', taskQueue: 'nobody' });
  await expect(other.workflow.getHandle('mine').describe()).rejects.toThrow('not found');
});
