import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { Client } from 'pg';
import { commandsOn } from '../../src/control/call.ts';
import { Refusal } from '../../src/control/refusal.ts';
import { createControlDatabase } from './control.ts';
import { sevenTasks } from './tasks.ts';

export interface Person {
  readonly actor: string;
  readonly assurance: string;
}

export const cameBack = [{ scope: 'content', table: 'posts', count: 1 }];
const scopes = ['account', 'content'];
export const receiptFor = (names: string[]) => names.map((name) => ({ name, rules: [] }));

/** What a command returned, or the code with which it was refused. */
export function answerOf<T>(command: Promise<T>): Promise<T | string> {
  return command.catch((error: unknown) => {
    if (error instanceof Refusal) return error.code;
    throw error;
  });
}

/** One connection, so that a test can keep a transaction open on it. */
export async function connect(url: string) {
  const client = new Client({ connectionString: url });
  await client.connect();
  const sql = async (text: string, values?: unknown[]): Promise<any[]> =>
    [await client.query(text, values)].flat().at(-1).rows;
  const call = commandsOn(client as never) as (command: string, args?: object) => Promise<any>;
  const [{ pid }] = await sql('SELECT pg_backend_pid() AS pid');
  return { pid: pid as number, sql, call, [Symbol.asyncDispose]: () => client.end() };
}

export type Connection = Awaited<ReturnType<typeof connect>>;

async function tablesOf(owner: Connection) {
  const found = await owner.sql(`SELECT oid::regclass::text AS name FROM pg_class
    WHERE relnamespace = 'control'::regnamespace AND relkind IN ('r', 'p') ORDER BY 1`);
  const tables = found.map(({ name }) => name as string);
  const digests = tables.map(
    (name) => `(SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM ${name} t) AS "${name}"`,
  );
  const snapshot = async () => (await owner.sql(`SELECT ${digests.join(', ')}`))[0];
  /** Runs the work, and asserts that every control table is as it was. */
  async function changesNothing<T>(work: () => Promise<T>): Promise<T> {
    const before = await snapshot();
    const result = await work();
    expect(await snapshot()).toEqual(before);
    return result;
  }
  return { tables, snapshot, changesNothing };
}

/** A control database with staff, a key and a frozen inventory, driven by its SQL commands alone. */
export async function openDesk(source = 'version: 1') {
  const database = await createControlDatabase();
  const [service, owner] = await Promise.all([connect(database.serviceUrl), connect(database.ownerUrl)]);
  const { call } = service;

  async function hire(...capabilities: string[]): Promise<Person> {
    const [{ actor }] = await owner.sql(
      "SELECT guard.put_staff(NULL, 'https://id.example', $1, 'Staff', $2) AS actor",
      [randomUUID(), JSON.stringify(capabilities)],
    );
    return { actor, assurance: 'aal2' };
  }
  const administrator = await hire('administer', 'hold');
  const [operator, reviewer] = [await hire('operate'), await hire('review')];

  async function freeze(checksum: string): Promise<string> {
    const inventory = await call('propose_inventory', { ...operator, checksum, source, scopes });
    await call('approve_inventory', { ...reviewer, inventory, checksum });
    return inventory;
  }
  const inventory = await freeze('first');
  const apiKey = await call('add_api_key', { ...administrator, name: 'app', digest: randomBytes(32) });

  const read = async (id: string) => (await service.sql('SELECT * FROM control.erasure_case WHERE id = $1', [id]))[0];

  const request = () => ({
    case: randomUUID() as string,
    apiKey,
    inventory,
    requestDigest: randomBytes(32),
    sealedSubject: randomBytes(32),
    subjectDigest: randomBytes(32),
    identityMethod: 'session',
    identityReference: 'login-1',
  });

  async function open(more = {}) {
    const args = { ...request(), ...more };
    await call('open_case', args);
    return args.case;
  }

  async function verify(id: string) {
    const execution = (await read(id)).execution_id;
    await call('record_verification', { case: id, execution, receipt: receiptFor(scopes), keepAddresses: '35 days' });
  }

  /** A case that awaits its review, claimed by this operator. */
  async function claimed(by = operator) {
    const id = await open();
    await verify(id);
    await call('claim_case', { ...by, case: id });
    return id;
  }

  /** Arguments with which `propose_handling` would accept a proposal now. */
  async function draft(id: string, by = operator) {
    const { execution_id: execution, revision: caseRevision } = await read(id);
    const content = { reason: 'Each system was handled', tasks: sevenTasks(), residue: [] as object[] };
    return { ...by, case: id, proposal: randomUUID() as string, execution, caseRevision, ...content };
  }

  /** Arguments with which `request_review` would record a completion. */
  async function approval(proposal: string, by = reviewer) {
    const [{ manifest_checksum: manifestChecksum }] = await service.sql(
      'SELECT manifest_checksum FROM control.proposal WHERE id = $1',
      [proposal],
    );
    return { ...by, proposal, manifestChecksum, decision: 'complete_handling', reason: 'I read the evidence' };
  }

  /** A pending proposal, with a proposer and a reviewer of its own, whom a test may revoke. */
  async function proposed(more = {}) {
    const people = { proposer: await hire('operate', 'review'), reviewer: await hire('review') };
    const id = await claimed(people.proposer);
    const proposal = { ...(await draft(id, people.proposer)), ...more };
    await call('propose_handling', proposal);
    return { id, ...people, proposal, review: await approval(proposal.proposal, people.reviewer) };
  }

  /** Records a review, and gives the arguments with which `settle_review` settles it over empty stores. */
  const attempt = async (id: string, review: object) => ({
    case: id,
    attempt: await call('request_review', review),
    residue: [] as object[] | null,
  });

  /** Arguments for `place_hold`. */
  const holdOn = (subjectDigest: Buffer) => ({
    ...administrator,
    hold: randomUUID(),
    kind: 'legal',
    subjectDigest,
    witnessDigest: null,
    requestDigest: randomBytes(32),
    sealedSubject: randomBytes(32),
    sealedReason: randomBytes(32),
    sealedValues: randomBytes(32),
  });

  /** Holds the case's subject, and gives the function that lifts the hold. */
  async function hold(id: string) {
    const args = holdOn((await read(id)).subject_digest);
    await call('place_hold', args);
    return () => call('lift_hold', { ...administrator, hold: args.hold });
  }

  /** Arguments for `save_staff`, which leave this person with just these capabilities. */
  async function grantOf({ actor }: Person, capabilities: string[]) {
    const [{ issuer, oidc_subject: oidcSubject, name }] = await service.sql(
      'SELECT * FROM control.staff WHERE id = $1',
      [actor],
    );
    return { ...administrator, issuer, oidcSubject, name, capabilities };
  }

  return {
    ...(await tablesOf(owner)),
    database,
    service,
    owner,
    call,
    administrator,
    operator,
    reviewer,
    hire,
    freeze,
    read,
    request,
    open,
    verify,
    claimed,
    draft,
    approval,
    proposed,
    attempt,
    holdOn,
    hold,
    grantOf,
    revoke: ({ actor }: Person) => call('revoke_staff', { ...administrator, staff: actor }),
    block: async (id: string, ...codes: string[]) =>
      call('set_blockers', {
        case: id,
        execution: (await read(id)).execution_id,
        blockers: codes.map((code) => ({ code })),
      }),
    async [Symbol.asyncDispose]() {
      await Promise.all([service, owner].map((connection) => connection[Symbol.asyncDispose]()));
    },
  };
}

export type Desk = Awaited<ReturnType<typeof openDesk>>;
export type Proposed = Awaited<ReturnType<Desk['proposed']>>;

/** One desk for all the tests of a file. */
export function useDesk(): Desk {
  const desk = {} as Desk;
  beforeAll(async () => void Object.assign(desk, await openDesk()));
  afterAll(() => desk[Symbol.asyncDispose]());
  return desk;
}
