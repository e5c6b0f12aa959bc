import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, expect, test } from '@jest/globals';
import pMap from 'p-map';
import { openObjectStore } from '../../../src/stores/objects/open.ts';
import { Stores } from '../../../src/stores/stores.ts';
import { application, deletePerson } from '../../support/engine.ts';
import { foundKeys, purgeAll } from '../../support/objects.ts';
import { startRelay } from '../../support/relay.ts';
import { temporaryFolder } from '../../support/run.ts';
import { startTestStack, until } from '../../support/stack.ts';
import { startS3 } from '../../../src/dev/s3.ts';

const server = await startS3({ dir: temporaryFolder(), port: 0 });
const s3 = server.client;
const stores = [];
afterAll(async () => {
  for (const store of stores) store.close();
  await server[Symbol.asyncDispose]();
});
const Bucket = await server.createBucket({ versioned: true });

function open(address, env = server.env()) {
  stores.push(openObjectStore('media', { type: 'objects', env: 'AT' }, { ...env, AT: `s3://${address}` }));
  return stores.at(-1);
}

// Empty objects need no volume, which SeaweedFS takes seconds to prepare.
const put = (keys, bucket = Bucket) =>
  pMap(keys, (Key) => s3.putObject({ Bucket: bucket, Key, Body: new Uint8Array() }), { concurrency: 8 });

async function left(Prefix, bucket = Bucket) {
  const { Versions = [], DeleteMarkers = [] } = await s3.listObjectVersions({ Bucket: bucket, Prefix });
  const { Uploads = [] } = await s3.listMultipartUploads({ Bucket: bucket, Prefix });
  return [...Versions, ...DeleteMarkers, ...Uploads].map(({ Key }) => Key).toSorted();
}

async function pingSilentServer() {
  await using silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  await open(`${Bucket}?endpoint=http://127.0.0.1:${silent.address().port}`).ping();
}

// Its 13 seconds pass while the other tests run.
const silentPing = pingSilentServer().catch((error) => error);

const deleteAlbums = {
  table: 'albums',
  match: { person_id: 'subject' },
  action: 'delete',
  objects: [{ store: 'media', prefix: '{folder}/' }],
};

test('every version, delete marker and unfinished upload goes, and the neighbours stay', async () => {
  const neighbours = ['all-else/f/1', 'all/f/1.jpg', 'all/f/10', 'all/q/7-b', 'all/q/70/a'];
  await put([...neighbours, 'all/f/1', 'all/q/7/a', 'all/q/7/deep/é +%41&<']);
  await put(['all/f/1']);
  await s3.deleteObject({ Bucket, Key: 'all/q/7/a' });
  for (const Key of ['all/f/1', 'all/q/7/big', 'all/f/11']) await s3.createMultipartUpload({ Bucket, Key });

  expect(await purgeAll(open(`${Bucket}/all`), 'f/1', 'f/gone', 'q/7/')).toBe(7);
  expect(await left('all')).toEqual([...neighbours, 'all/f/11'].toSorted());
});

test('2,500 objects leave no version, though the server stops midway and the case is left to itself', async () => {
  const app = await application(
    `create table albums (person_id bigint references people, folder text);
     insert into albums values (7, 'mine'), (8, 'mine-not')`,
    { rules: [deletePerson, deleteAlbums] },
  );
  // Most are written before versioning is on, which is much less work for the server.
  const bucket = await server.createBucket();
  const keys = Array.from({ length: 2500 }, (_, n) => `mine/${n}`);
  const env = { ...app.env, ...server.env(), MEDIA_URL: `s3://${bucket}` };
  await using stack = await startTestStack(app.site.inventory.source, env);
  await put(keys, bucket);
  await s3.putBucketVersioning({ Bucket: bucket, VersioningConfiguration: { Status: 'Enabled' } });
  const rewritten = [...keys.filter((_, n) => n % 50 === 49), 'mine-not/1'];
  await put(rewritten, bucket);
  await put(rewritten, bucket);
  await s3.deleteObject({ Bucket: bucket, Key: 'mine/1' });

  const { id } = await stack.erase('7');
  const isGone = (Key) =>
    s3.headObject({ Bucket: bucket, Key }).then(
      () => false,
      ({ name }) => name === 'NotFound',
    );
  await until('the first deletes', () => isGone('mine/1000'), 180_000);
  await server.stop();
  expect((await stack.reaches(id, 'store_unavailable')).status).toBe('blocked');
  expect(await app.lines('table albums')).toEqual(['7 mine', '8 mine-not']);

  await server.start();
  await until('the last deletes', async () => (await stack.detail(id)).status === 'awaiting_review', 300_000);
  expect(await left('', bucket)).toEqual(['mine-not/1', 'mine-not/1']);
  expect(await app.lines('table albums')).toEqual(['8 mine-not']);
  const { body: report } = await stack.call('application', `/v1/erasures/${id}/report`);
  expect(report.scopes[0].rules).toContainEqual(expect.objectContaining({ table: 'albums', objectsPurged: 2500 }));
}, 600_000);

test('a bucket without versions is purged too, with the endpoint in the URL', async () => {
  const plain = await server.createBucket();
  await put(['a', 'ab', 'p/1'], plain);
  const { AWS_ENDPOINT_URL: endpoint, ...env } = server.env();
  expect(await purgeAll(open(`${plain}?endpoint=${endpoint}&region=us-east-1`, env), 'a', 'p/')).toBe(2);
  expect(await left('', plain)).toEqual(['ab']);
});

test('a locked version is uncertain and stays hidden, while the rest goes', async () => {
  const locked = await server.createBucket({ locking: true });
  const [{ VersionId }] = await put(['p/held', 'p/free'], locked);
  await s3.putObjectLegalHold({ Bucket: locked, Key: 'p/held', VersionId, LegalHold: { Status: 'ON' } });
  await s3.deleteObject({ Bucket: locked, Key: 'p/held' });

  const error = await purgeAll(open(locked), 'p/').catch((caught) => caught);
  expect([error.name, error.keys]).toEqual(['ObjectsUncertain', ['p/held']]);
  expect(error.message).not.toContain('held');
  expect(await left('', locked)).toEqual(['p/held', 'p/held']);
});

test('a denied delete is uncertain', async () => {
  await put(['denied/a']);
  const error = await purgeAll(open(`${Bucket}/denied`, server.env('reader')), 'a').catch((caught) => caught);
  expect([error.name, error.keys]).toEqual(['ObjectsUncertain', ['a']]);
  expect(error.message).toContain('AccessDenied');
  expect(await left('denied/')).toEqual(['denied/a']);
});

test('a missing bucket or a wrong secret is an outage, and no bucket is created', async () => {
  await open(Bucket).ping();
  await expect(open('not-there').ping()).rejects.toThrow('unavailable: NoSuchBucket');
  await expect(foundKeys(open('not-there'), 'a')).rejects.toThrow('unavailable: NoSuchBucket');
  expect((await s3.listBuckets()).Buckets.map(({ Name }) => Name)).not.toContain('not-there');
  const env = { ...server.env(), AWS_SECRET_ACCESS_KEY: 'wrong' };
  await expect(open(Bucket, env).ping()).rejects.toThrow('unavailable: SignatureDoesNotMatch');
});

test('a server that accepts connections and never answers is an outage', async () => {
  expect((await silentPing).message).toContain('unavailable: TimeoutError');
});

test.each(['../other/a', 'a//b', 'a\u0001', 'a'.repeat(1025)])(
  'a key that cannot be addressed is not contained (%#)',
  (name) => {
    expect(open(Bucket).contains({ kind: 'key', name })).toBe(false);
  },
);

test('many searches at once keep within the limit on connections', async () => {
  await using relay = await startRelay(Number(new URL(server.endpoint).port));
  const env = { ...server.env(), AT: `s3://${Bucket}/bounded?endpoint=http://127.0.0.1:${relay.port}` };
  const bounded = new Stores(env, { maxConnections: 4 });
  stores.push(bounded);
  const store = bounded.objects({ stores: { media: { type: 'objects', env: 'AT' } } }, 'media');
  await Promise.all(Array.from({ length: 12 }, (_, at) => foundKeys(store, `${at}/`)));
  expect(relay.peak()).toBeLessThanOrEqual(4);
  expect(relay.peak()).toBeGreaterThan(1);
});
