import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { claimPort, freePort, loopback } from './ports.ts';
import { seaweedCommand } from './programs/go-programs.ts';
import { startServerProcess } from './server-process.ts';

const region = 'us-east-1';
const accounts = { owner: ['Admin', 'Read', 'List', 'Write'], reader: ['Read', 'List'] };
const portFlags = ['master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

export interface DevS3 extends AsyncDisposable {
  readonly endpoint: string;
  readonly client: S3;
  /** The variables with which Quietus reaches this server. */
  env(account?: keyof typeof accounts): Record<string, string>;
  createBucket(options?: { versioned?: boolean; locking?: boolean }): Promise<string>;
  stop(): PromiseLike<void>;
  start(): Promise<void>;
}

/** A SeaweedFS server on loopback. `stop` and `start` keep its port and its data. */
export async function startS3({ dir, port: wanted }: { dir: string; port: number }): Promise<DevS3> {
  const port = await claimPort(wanted, 'the S3 server');
  const endpoint = `http://${loopback}:${port}`;
  const secret = randomBytes(16).toString('hex');
  const identities = Object.entries(accounts).map(([name, actions]) => ({
    name,
    actions,
    credentials: [{ accessKey: name, secretKey: secret }],
  }));
  await mkdir(dir, { recursive: true });
  await writeFile(join(dir, 'identities.json'), JSON.stringify({ identities }), { mode: 0o600 });

  const otherPorts = await Promise.all(
    [...portFlags, 's3.port.grpc'].map(async (flag) => `-${flag}=${await freePort()}`),
  );
  const command = [
    ...(await seaweedCommand()),
    '-logtostderr',
    'server',
    `-dir=${dir}`,
    `-ip=${loopback}`,
    `-ip.bind=${loopback}`,
    '-master.peers=none',
    '-master.telemetry=false',
    '-master.volumeSizeLimitMB=64',
    '-volume.max=200',
    '-s3',
    `-s3.port=${port}`,
    '-s3.port.iceberg=0',
    `-s3.config=${join(dir, 'identities.json')}`,
    ...otherPorts,
  ];
  const isReady = (): Promise<boolean> =>
    fetch(`${endpoint}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    );
  const launch = (): Promise<AsyncDisposable> =>
    startServerProcess({ name: 'SeaweedFS', command, logFile: join(dir, 'weed.log'), stopSignal: 'KILL', isReady });
  let server = await launch();

  const credentials = { accessKeyId: 'owner', secretAccessKey: secret };
  const client = new S3({ endpoint, region, credentials, forcePathStyle: true });
  return {
    endpoint,
    client,
    env: (account = 'owner') => ({
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: account,
      AWS_SECRET_ACCESS_KEY: secret,
    }),
    async createBucket({ versioned = false, locking = false } = {}) {
      const Bucket = `test-${randomBytes(6).toString('hex')}`;
      await client.createBucket({ Bucket, ObjectLockEnabledForBucket: locking || undefined });
      if (versioned) {
        await client.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
      }
      return Bucket;
    },
    stop: () => server[Symbol.asyncDispose](),
    async start() {
      server = await launch();
    },
    async [Symbol.asyncDispose]() {
      client.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}
