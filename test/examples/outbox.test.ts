import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Pool } from 'pg';
import { intake } from '../../examples/community/intake.ts';
import { Outbox } from '../../examples/community/outbox.ts';
import { Quietus } from '../../src/client/index.ts';
import { createCommunity } from '../support/community.ts';
import { startTestStack } from '../support/stack.ts';

test("a phone's items wait while Quietus is away, and then an erased owner's are dropped unsent", async () => {
  const { database, env, inventoryPath } = await createCommunity({ accounts: 5 });
  await using parts = new AsyncDisposableStack();
  const stack = parts.use(await startTestStack(readFileSync(inventoryPath, 'utf8'), env));
  const pool = parts.adopt(new Pool({ connectionString: database.url }), (opened) => opened.end());
  const app = parts.use(intake(new Quietus({ url: stack.url, apiKey: stack.env['QUIETUS_API_KEY'] }), pool));
  const arrived: number[] = [];
  app.addHook('preHandler', async ({ body }: any) => void arrived.push(body.report.cents));
  const outbox = new Outbox(`${await app.listen({ host: '127.0.0.1', port: 0 })}/reports`);

  const deviceOf = async (account: string) =>
    (await database.query('SELECT * FROM account_contributor_bindings WHERE account_id = $1', [account]))[0]
      .contributor_id;
  const stored = () => database.query("SELECT payload FROM jobs WHERE kind = 'record_report'");
  const [leaver, stayer] = [await deviceOf('3'), await deviceOf('4')];
  outbox.add(leaver, { cents: 171 });
  outbox.add(stayer, { cents: 172 });
  outbox.add(leaver, { cents: 173 });
  const queued = [...outbox.items];
  await stack.reaches((await stack.erase('3')).id, 'awaiting_review');

  await stack.api.stop();
  await outbox.flush();
  expect([outbox.items, await stored()]).toEqual([queued, []]);

  await stack.api.start();
  await outbox.flush();
  expect([outbox.items, arrived]).toEqual([[], [171, 171, 172]]);
  // As when the answer was lost.
  outbox.items.push(queued[1]);
  await outbox.flush();
  expect(outbox.items).toEqual([]);
  expect(await stored()).toEqual([{ payload: { owner: { contributor_id: stayer }, report: { cents: 172 } } }]);
});
