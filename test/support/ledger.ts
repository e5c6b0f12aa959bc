import { randomUUID } from 'node:crypto';
import { placeHold } from '../../src/cases/holds.ts';
import { openCase } from '../../src/cases/open-case.ts';
import { getCase } from '../../src/cases/read-case.ts';
import { runOf } from '../../src/cases/run.ts';
import type { Services } from '../../src/cases/services.ts';
import { openControl } from '../../src/control/control.ts';
import { parseInventory } from '../../src/inventory/parse.ts';
import { findingsOf, getReplay, replayPage, totalsOf as replayTotals } from '../../src/ledger/replays.ts';
import { ledgerStatus } from '../../src/ledger/status.ts';
import { getSweep, runSweep, totalsOf as sweepTotals } from '../../src/ledger/sweeps.ts';
import { createLogger } from '../../src/log.ts';
import { Stores } from '../../src/stores/stores.ts';
import { openDesk } from './desk.ts';
import { execute, rowsIn } from './engine.ts';

export const aTry = { signal: new AbortController().signal, isLast: false, log: createLogger('silent') };

const codesOf = (blockers: unknown): string[] => (blockers as any[]).map(({ code }) => code);

/** Takes an open case as far as its review, with no Temporal. */
export async function executeCase(services: Services, id: string) {
  const running = await runOf(services, await getCase(services.control, id), 'write');
  const verified = { case: id, execution: running.executionId, receipt: await execute(running) };
  await services.control.call('record_verification', { ...verified, keepAddresses: '35 days' });
  return id;
}

/** A control database beside the stores, driven as the activities drive it, with no Temporal. */
export async function openLedger(source: string, env: NodeJS.ProcessEnv) {
  const desk = await openDesk(source);
  const { operator, reviewer, administrator } = desk;
  const control = await openControl({ databaseUrl: desk.database.serviceUrl, secret: 's'.repeat(32) });
  const services = { control, stores: new Stores(env) };
  const { call } = control;

  async function freeze(text: string) {
    const { checksum, scopes } = parseInventory(text);
    const proposal = { ...operator, checksum, source: text, scopes: Object.keys(scopes) };
    await call('approve_inventory', { ...reviewer, inventory: await call('propose_inventory', proposal), checksum });
  }
  await freeze(source);

  async function open(subject: string) {
    const id = randomUUID();
    const identity = { method: 'session', reference: 'login-1' };
    await openCase(services, { apiKey: desk.request().apiKey }, { id, subject, identity });
    return id;
  }

  const run = (id: string) => executeCase(services, id);

  async function finish(id: string) {
    while ((await replayPage(services, id, aTry)) === 'more');
    const row = await getReplay(control, id);
    const { cases, scopes } = replayTotals(row);
    const findings = (await findingsOf(control, id)).map(({ caseId, result, blockers }) => [
      caseId,
      codesOf(blockers).join() || result,
    ]);
    const { status, blockers } = row;
    return {
      status,
      ...cases,
      rows: rowsIn(scopes),
      blockers: codesOf(blockers),
      findings: Object.fromEntries(findings),
    };
  }

  const requestReplay = (request = {}) =>
    call<string>('request_replay', { ...operator, all: false, confirm: [], exclude: [], ...request });

  return {
    desk,
    services,
    freeze,
    open,
    run,
    requestReplay,
    finish,
    erase: async (subject: string) => run(await open(subject)),
    replay: async (request = {}) => finish(await requestReplay(request)),
    async complete(id: string) {
      await call('claim_case', { ...operator, case: id });
      const proposal = await desk.draft(id);
      await call('propose_handling', proposal);
      await call('settle_review', await desk.attempt(id, await desk.approval(proposal.proposal)));
      return id;
    },
    async sweep() {
      const id = await call<string>('request_sweep', { ...operator });
      await runSweep(services, id, aTry);
      const row = await getSweep(control, id);
      const { rules, undated } = sweepTotals(row);
      return { status: row.status, rows: rowsIn([{ name: '', rules }]), undated, blockers: codesOf(row.blockers) };
    },
    /** Gives the function that lifts it. */
    async hold(on: { subject: string } | { caseId: string }) {
      const id = randomUUID();
      await placeHold(services, administrator as never, { id, kind: 'legal', reason: 'A claim', ...on }, () => {});
      return () => call('lift_hold', { ...administrator, hold: id });
    },
    states: async (mode?: 'raise') => (await ledgerStatus(services, mode)).stores.map(({ state }) => state).join(),
    async [Symbol.asyncDispose]() {
      await Promise.all([services.stores.close(), control[Symbol.asyncDispose](), desk[Symbol.asyncDispose]()]);
    },
  };
}

export type Ledger = Awaited<ReturnType<typeof openLedger>>;
