import assert from 'node:assert/strict';
import type { Client } from 'pg';
import { asOwner } from '../../src/control/owner.ts';
import type { RunningServer } from '../../src/dev/server-process.ts';
import { erasureMs } from '../harness/api.ts';
import { deploy, startServers, type Deployment } from '../harness/deployment.ts';
import { elapsedMs } from './measure.ts';
import { inventoryOf, type Shape } from './shapes.ts';

/** A deployment, and an application with one large subject whose data can be put back. */
export interface LargeSubject extends AsyncDisposable {
  readonly appUrl: string;
  readonly deployment: Deployment;
  readonly worker: RunningServer;
  /** Puts back the data as it was generated, cached and checkpointed. */
  reset(): Promise<void>;
  erase(): Promise<number>;
  /** Each gives its time, and throws unless it leaves what the others left. */
  byQuietus(): Promise<number>;
  bySql(method?: (client: Client) => Promise<unknown>): Promise<number>;
}

export async function largeSubject(shape: Shape, rows: number): Promise<LargeSubject> {
  await using parts = new AsyncDisposableStack();
  const servers = parts.use(await startServers());
  const urlOf = (database: string): string => new URL(`/${database}`, servers.superuserUrl).href;
  const run = (database: string, ...scripts: string[]): Promise<unknown> =>
    asOwner(urlOf(database), async (client) => {
      let last: unknown;
      for (const script of scripts) last = (await client.query(script)).rows;
      return last;
    });
  // So that no checkpoint and no vacuum falls on one method alone.
  const steady = ["alter system set max_wal_size = '8GB'", 'alter system set autovacuum = off'];
  await run('postgres', ...steady, 'select pg_reload_conf()', 'create database generated');
  await run('generated', shape.schema(rows), 'vacuum analyze');
  const reset = async (): Promise<void> => {
    const copy = 'create database app template generated strategy file_copy';
    await run('postgres', 'drop database if exists app with (force)', copy);
    await run('app', shape.outcome, 'checkpoint');
  };
  await reset();

  const deployment = parts.use(await deploy(servers, inventoryOf(shape), { APP_DATABASE_URL: urlOf('app') }));
  const [worker] = await Promise.all([deployment.launch('worker'), deployment.launch('serve')]);

  let expected: unknown;
  const checked = async (ms: number): Promise<number> => {
    const outcome = await run('app', shape.outcome);
    assert.deepEqual(outcome, (expected ??= outcome));
    return ms;
  };
  let [emptyAccount, resets] = [10_000, 0];
  const eraseEmpty = (): Promise<number> => erasureMs(deployment, String(++emptyAccount));
  const running = parts.move();
  return {
    appUrl: urlOf('app'),
    deployment,
    worker,
    async reset() {
      await reset();
      // A new witness makes account 1 someone else than the last round's, whose case is still open.
      await run('app', `update accounts set created_at = created_at + interval '${++resets} days' where id = 1`);
    },
    erase: () => erasureMs(deployment, '1'),
    async byQuietus() {
      await eraseEmpty();
      const emptyMs = await eraseEmpty();
      return checked((await erasureMs(deployment, '1')) - emptyMs);
    },
    bySql: async (method = (client) => client.query(shape.byHand)) =>
      checked(
        await asOwner(urlOf('app'), (client) =>
          elapsedMs(async () => {
            await method(client);
            await client.query('delete from accounts where id = 1');
          }),
        ),
      ),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
