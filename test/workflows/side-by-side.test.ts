import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { withFence } from '../../src/erasure/fence.ts';
import { openTransaction, useBlog } from '../support/blog.ts';
import { createCommunity, wrongTallies } from '../support/community.ts';
import {
  application,
  blockersOf,
  deletePerson,
  execute,
  openRun,
  residueAtFence,
  rowsIn,
  siteOf,
} from '../support/engine.ts';
import { startRelay } from '../support/relay.ts';
import { until } from '../support/stack.ts';

const connections = 4;
const slots = connections / 2;

// A post cannot be deleted while a test holds its author's lock. One unlucky user meets an outage, once.
const triggers = `
  CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$
  BEGIN PERFORM pg_advisory_xact_lock_shared(OLD.author_id); RETURN OLD; END $$;
  CREATE TRIGGER gate BEFORE DELETE ON posts FOR EACH ROW EXECUTE FUNCTION wait_at_gate();
  CREATE SEQUENCE tries;
  CREATE FUNCTION hiccup() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN IF nextval('tries') = 1 THEN RAISE too_many_connections; END IF; RETURN OLD; END $$;
  CREATE TRIGGER hiccup BEFORE DELETE ON users FOR EACH ROW WHEN (OLD.email = 'unlucky@blog.example') EXECUTE FUNCTION hiccup()`;

const blog = useBlog();
let relay: Awaited<ReturnType<typeof startRelay>>;

beforeAll(async () => {
  await blog.app.query(triggers);
  const url = new URL(blog.app.url);
  relay = await startRelay(Number(url.port));
  const APP_DATABASE_URL = Object.assign(url, { port: relay.port }).href;
  await blog.worker.start({ APP_DATABASE_URL, QUIETUS_STORE_CONNECTIONS: String(connections) });
});
afterAll(() => relay[Symbol.asyncDispose]());

async function addUsers(count: number, morePosts = 0): Promise<string[]> {
  const keys = await Promise.all(Array.from({ length: count }, async () => (await blog.addUser()).key));
  const add = 'INSERT INTO posts (author_id) SELECT key FROM unnest($1::bigint[]) key, generate_series(1, $2)';
  await blog.app.query(add, [keys, morePosts]);
  return keys;
}

const closeGateOn = (keys: string[]) =>
  openTransaction(blog.app.url, `SELECT pg_advisory_xact_lock(key) FROM unnest('{${keys.join()}}'::bigint[]) key`);

async function atGate(): Promise<number> {
  const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
  return (await blog.app.query(waiting)).length;
}

const erased = async (key: string) => blog.reaches((await blog.erase(key)).id, 'awaiting_review');

test('more huge subjects than there are slots hold up no small one, even one whose step must be retried', async () => {
  const huge = await addUsers(slots + 1, 600);
  await using gate = await closeGateOn(huge);
  const hugeCases = await Promise.all(huge.map((key) => blog.erase(key)));
  await until('every slot to be taken', async () => (await atGate()) === slots);

  const small = [await blog.addUser(), await blog.addUser('unlucky@blog.example')];
  const [, unlucky] = await Promise.all(small.map(({ key }) => erased(key)));
  expect(unlucky.events.map(({ type }: any) => type)).toContain('recovered');
  expect(await Promise.all(small.map(blog.rowsOf))).toEqual([0, 0]);
  expect(await blog.app.query('SELECT FROM posts WHERE author_id = ANY ($1)', [huge])).toHaveLength(602 * huge.length);

  await gate.commit();
  await Promise.all(hugeCases.map(({ id }) => blog.reaches(id, 'awaiting_review')));
});

test("cases that share rows all finish, count each row once, and keep within the worker's connections", async () => {
  const keys = [...(await addUsers(slots, 600)), ...(await addUsers(connections))];
  const stayer = (await blog.addUser()).key;
  await blog.app.query(
    `INSERT INTO letters (sender_id, recipient_id)
     SELECT one, other FROM unnest($1::bigint[]) one, unnest($1::bigint[]) other, generate_series(1, 20)`,
    [[...keys, stayer]],
  );
  await using gate = await closeGateOn(keys);
  const long = keys.slice(0, slots).map(erased);
  await until('every slot to be taken', async () => (await atGate()) === slots);
  // Together with the long steps, these want more connections than there are.
  const short = keys.slice(slots).map(erased);
  await until('every connection to be taken', async () => (await atGate()) >= connections);
  await gate.commit();

  const counted = (await Promise.all([...long, ...short])).map(
    ({ execution }) => rowsIn(execution.scopes)['letters'] ?? 0,
  );
  expect(counted.reduce((sum, rows) => sum + rows)).toBe(20 * ((keys.length + 1) ** 2 - 1));
  expect(await blog.app.query('SELECT DISTINCT sender_id, recipient_id FROM letters')).toEqual([
    { sender_id: stayer, recipient_id: stayer },
  ]);
  expect(relay.peak()).toBe(connections);
});

test("neighbours who recount each other's tallies all finish, and leave every tally right", async () => {
  const community = await createCommunity({ accounts: 10 });
  const site = siteOf(readFileSync(community.inventoryPath, 'utf8'), community.env);
  await Promise.all(
    ['1', '2', '3', '4', '5', '6', '7', '8'].map(async (key) => {
      const run = await openRun(site, key);
      // As the workflow does, when other transactions have been in a step's way for long.
      let blockers: string[];
      do blockers = await blockersOf(execute(run));
      while (blockers.includes('store_unavailable'));
      expect(blockers).toEqual([]);
    }),
  );
  expect(await community.database.query(wrongTallies)).toEqual([{ wrong: 0 }]);
  expect(await community.database.query("SELECT FROM accounts WHERE status = 'deleted'")).toHaveLength(8);
});

test("one case's fence does not wait for another's", async () => {
  const app = await application('', { rules: [deletePerson] });
  const [one, other] = [await app.open('7'), await app.open('8')];
  await execute(other);
  expect(await withFence(one, () => residueAtFence(other))).toEqual([]);
});
