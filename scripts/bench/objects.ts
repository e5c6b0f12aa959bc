import assert from 'node:assert/strict';
import { mkdir, readdir, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import pMap from 'p-map';
import { asOwner } from '../../src/control/owner.ts';
import { startS3 } from '../../src/dev/s3.ts';
import { erasureMs } from '../harness/api.ts';
import { deploy, startServers } from '../harness/deployment.ts';
import { chosen, elapsedMs, objects, report, sideBySide } from './measure.ts';
import { inventoryOf } from './shapes.ts';

interface Storage extends AsyncDisposable {
  readonly env: Record<string, string>;
  put(prefix: string, name: string): Promise<unknown>;
  /** Lists and deletes until nothing is left, and resolves to how many went. */
  bareLoop(prefix: string): Promise<number>;
}

async function bucket(dir: string): Promise<Storage> {
  const s3 = await startS3({ dir, port: 0 });
  const Bucket = await s3.createBucket();
  return {
    env: { ...s3.env(), MEDIA_URL: `s3://${Bucket}` },
    put: (prefix, name) => s3.client.putObject({ Bucket, Key: prefix + name, Body: new Uint8Array() }),
    async bareLoop(Prefix) {
      for (let deleted = 0; ;) {
        const { Contents = [] } = await s3.client.listObjectsV2({ Bucket, Prefix });
        if (Contents.length === 0) return deleted;
        await s3.client.deleteObjects({
          Bucket,
          Delete: { Objects: Contents.map(({ Key }) => ({ Key })), Quiet: true },
        });
        deleted += Contents.length;
      }
    },
    [Symbol.asyncDispose]: () => s3[Symbol.asyncDispose](),
  };
}

async function folder(dir: string): Promise<Storage> {
  await mkdir(dir);
  const folderOf = (prefix: string): Promise<unknown> => mkdir(join(dir, prefix), { recursive: true });
  return {
    env: { MEDIA_URL: pathToFileURL(dir).href },
    put: (prefix, name) => folderOf(prefix).then(() => writeFile(join(dir, prefix, name), 'bytes')),
    async bareLoop(prefix) {
      const names = await folderOf(prefix).then(() => readdir(join(dir, prefix)));
      return (await pMap(names, (name) => unlink(join(dir, prefix, name)), { concurrency: 16 })).length;
    },
    async [Symbol.asyncDispose]() {},
  };
}

const rules = [
  {
    table: 'albums',
    match: { account_id: 'subject' },
    action: 'delete',
    objects: [{ store: 'media', prefix: '{id}/' }],
  },
];

for (const [name, start] of chosen({ folder, bucket })) {
  await using servers = await startServers();
  await using storage = await start(join(servers.dir, 'media'));
  await asOwner(servers.superuserUrl, (client) =>
    client.query(`
      create table accounts as select n as id, now() as created_at from generate_series(1, 1000) n;
      create table albums as select id, id as account_id from accounts where id % 2 = 0;
      alter table accounts add primary key (id); alter table albums add primary key (id); create index on albums (account_id)`),
  );
  const inventory = inventoryOf({ rules, more: { stores: { media: { type: 'objects', env: 'MEDIA_URL' } } } });
  await using deployment = await deploy(servers, inventory, { ...storage.env, APP_DATABASE_URL: servers.superuserUrl });
  await Promise.all([deployment.launch('worker'), deployment.launch('serve')]);
  await erasureMs(deployment, '1');

  let account = 0;
  const withObjects = (method: (prefix: string) => Promise<number>) => async (): Promise<number> => {
    const prefix = `${(account += 2)}/`;
    await pMap(Array(objects).keys(), (n) => storage.put(prefix, `${n}.jpg`), { concurrency: 16 });
    const ms = await method(prefix);
    assert.equal(await storage.bareLoop(prefix), 0);
    return ms;
  };
  const samples = await sideBySide({
    'List and delete': withObjects((prefix) => elapsedMs(() => storage.bareLoop(prefix))),
    Quietus: withObjects(
      async () => (await erasureMs(deployment, String(account))) - (await erasureMs(deployment, String(account + 1))),
    ),
  });
  report(`${objects.toLocaleString('en')} objects in a ${name}`, samples, { against: 'List and delete' });
}
