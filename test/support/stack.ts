import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import type { DemoStaffId } from '../../src/dev/demo-staff.ts';
import { startStack } from '../../src/dev/stack.ts';
import { parseInventory } from '../../src/inventory/parse.ts';
import { createLogger } from '../../src/log.ts';
import { createControlDatabase } from './control.ts';
import { temporaryFolder } from './run.ts';
import { sevenTasks } from './tasks.ts';
import { createNamespace, deleteSchedules } from './temporal.ts';

export const handlingPath = '/admin/privacy-system-handling';
export const identity = { method: 'session', reference: 'login-1' };

export type TestStack = Awaited<ReturnType<typeof startTestStack>>;

/** Looks until it sees something truthy. */
export async function until<T>(what: string, look: () => Promise<T>, patienceMs = 60_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(50)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** The identity provider, the API and a worker in this process, on the shared servers, with the inventory frozen. */
export async function startTestStack(source: string, storeEnv: Record<string, string>) {
  const [control, temporal] = await Promise.all([createControlDatabase(), createNamespace()]);
  const logs: string[] = [];
  const stack = await startStack({
    dir: temporaryFolder(),
    servers: { ownerUrl: control.ownerUrl, databaseUrl: control.serviceUrl, temporal },
    ports: { api: 0, identity: 0 },
    inventory: parseInventory(source),
    storeEnv,
    log: createLogger('info', { write: (line) => void logs.push(line) }),
  });
  const client = new Client({ connection: await Connection.connect(temporal), namespace: temporal.namespace });

  /** A GET, or with a body, a POST. `as` is a demo staff member, the application, or a credential of your own. */
  async function call(as: DemoStaffId | 'application' | { bearer: string }, path: string, body?: unknown) {
    const own = as === 'application' ? stack.env['QUIETUS_API_KEY'] : typeof as === 'object' && as.bearer;
    const bearer = own || (await stack.identity.accessToken(as as DemoStaffId));
    const headers = { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' };
    const init = body === undefined ? { headers } : { method: 'POST', headers, body: JSON.stringify(body) };
    const response = await fetch(stack.url + path, init);
    return { status: response.status, body: JSON.parse(await response.text()) };
  }

  const detail = async (id: string) => (await call('operator', `/admin/cases/${id}`)).body;

  /** The case, once it has this status or this blocker. */
  async function reaches(id: string, wanted: string) {
    let seen: any;
    const isThere = async () =>
      (seen = await detail(id)).status === wanted || seen.blockers.some(({ code }: any) => code === wanted);
    await until(wanted, isThere).catch((error: Error) => {
      const warnings = logs.filter((line) => !line.startsWith('{"level":30')).slice(-3);
      throw new Error(
        `${error.message}. It is ${seen?.status} ${JSON.stringify(seen?.blockers)}\n${warnings.join('')}`,
      );
    });
    return seen;
  }

  async function erase(subject: string, more = {}) {
    const id = randomUUID();
    return { id, ...(await call('application', '/v1/erasures', { id, subject, identity, ...more })) };
  }

  /** Claims a case that awaits its review, and gives a proposal that would be accepted. */
  async function draft(id: string) {
    await reaches(id, 'awaiting_review');
    const { revision, executionId } = (await call('operator', `/admin/cases/${id}/claim`, {})).body;
    return {
      id: randomUUID(),
      executionId,
      caseRevision: revision,
      reason: 'Each system was handled',
      tasks: sevenTasks(),
    };
  }

  const propose = async (id: string, more = {}) =>
    call('operator', `${handlingPath}/cases/${id}`, { ...(await draft(id)), ...more });

  function review({ id, manifestChecksum }: any, more = {}, as: DemoStaffId = 'reviewer') {
    const body = { manifestChecksum, decision: 'complete_handling', reason: 'I read the evidence', ...more };
    return until('the review', async () => {
      const answer = await call(as, `${handlingPath}/${id}/review`, body);
      return answer.status === 202 ? undefined : answer;
    });
  }

  return {
    ...stack,
    control,
    client,
    logs,
    call,
    detail,
    reaches,
    erase,
    draft,
    propose,
    review,
    complete: async (id: string) => review((await propose(id)).body),
    reconcile: () => client.workflow.execute('reconcile', { workflowId: randomUUID(), taskQueue: 'quietus' }),
    async [Symbol.asyncDispose]() {
      await deleteSchedules(temporal);
      await client.connection.close();
      await stack[Symbol.asyncDispose]();
    },
  };
}
