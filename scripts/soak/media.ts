import { hash } from 'node:crypto';
import { glob, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { paginateListObjectsV2 } from '@aws-sdk/client-s3';
import pMap from 'p-map';
import type { DevS3 } from '../../src/dev/s3.ts';
import { persist } from '../harness/persist.ts';

/** The media store as the application reaches it, with none of Quietus's code. */
export interface Media {
  readonly env: Record<string, string>;
  put(key: string, body: string): Promise<unknown>;
  /** The MD5 digest of each object, by key. */
  list(): Promise<Map<string, string>>;
}

const putLimitMs = 30_000;

async function filesIn(dir: string): Promise<[key: string, body: string][]> {
  const entries = await Array.fromAsync(glob('**', { cwd: dir, withFileTypes: true }));
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return pMap(paths, async (path) => [relative(dir, path), await readFile(path, 'utf8')], { concurrency: 16 });
}

export const mediaInFolder = (dir: string): Media => ({
  env: { MEDIA_URL: pathToFileURL(dir).href },
  async put(key, body) {
    await mkdir(dirname(join(dir, key)), { recursive: true });
    await writeFile(join(dir, key), body);
  },
  list: async () => new Map((await filesIn(dir)).map(([key, body]) => [key, hash('md5', body)])),
});

/** A new bucket with a copy of the folder's files. */
export async function mediaInBucket(s3: DevS3, dir: string, signal: AbortSignal): Promise<Media> {
  const { client } = s3;
  const Bucket = await s3.createBucket();
  const put = (Key: string, Body: string): Promise<unknown> =>
    client.putObject({ Bucket, Key, Body }, { abortSignal: AbortSignal.timeout(putLimitMs) });
  // A new bucket refuses writes until its volumes are ready.
  await pMap(await filesIn(dir), ([key, body]) => persist(() => put(key, body), signal), { concurrency: 8 });
  return {
    env: { ...s3.env(), MEDIA_URL: `s3://${Bucket}` },
    put,
    async list() {
      const pages = await Array.fromAsync(paginateListObjectsV2({ client }, { Bucket }));
      const objects = pages.flatMap(({ Contents = [] }) => Contents);
      return new Map(objects.map(({ Key = '', ETag = '' }) => [Key, ETag.replaceAll('"', '')]));
    },
  };
}
