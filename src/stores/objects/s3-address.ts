import type { S3ClientConfig } from '@aws-sdk/client-s3';
import { isPlainPath } from './places.ts';

export interface S3Address {
  readonly bucket: string;
  /** Empty, or ending with `/`. */
  readonly root: string;
  readonly client: S3ClientConfig;
}

const parameters = ['endpoint', 'region', 'forcePathStyle'];

/** Reads `s3://bucket/prefix?endpoint=…&region=…&forcePathStyle=…`, or says what is wrong with it. */
export function readS3Address(url: URL, env: NodeJS.ProcessEnv): S3Address | string {
  const query = url.searchParams;
  if (!url.hostname || url.port || url.hash) return 'must have the form s3://bucket/prefix';
  if (url.username || url.password) return 'must not hold credentials, which go in the AWS variables';
  if (query.keys().some((name) => !parameters.includes(name)))
    return `takes only ${parameters.join(', ')} in its query`;

  const folder = decodeURIComponent(url.pathname).replace(/^\//, '').replace(/\/$/, '');
  const root = folder && `${folder}/`;
  if (root && !isPlainPath({ kind: 'prefix', name: root })) return 'has a prefix that is not a plain path';

  const endpoint = query.get('endpoint') || env['AWS_ENDPOINT_URL_S3'] || env['AWS_ENDPOINT_URL'];
  if (endpoint && !/^https?:$/.test(URL.parse(endpoint)?.protocol ?? '')) return 'needs an http or https endpoint';
  const pathStyle = query.get('forcePathStyle') ?? String(Boolean(endpoint));
  if (pathStyle !== 'true' && pathStyle !== 'false') return 'takes true or false for forcePathStyle';

  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (Boolean(accessKeyId) !== Boolean(secretAccessKey))
    return 'needs both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
  const client: S3ClientConfig = {
    endpoint: endpoint || undefined,
    forcePathStyle: pathStyle === 'true',
    region: query.get('region') || env['AWS_REGION'] || env['AWS_DEFAULT_REGION'] || 'us-east-1',
    followRegionRedirects: true,
    // Without keys the SDK looks for a profile or a role.
    credentials:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: env['AWS_SESSION_TOKEN'] }
        : undefined,
  };
  return { bucket: url.hostname, root, client };
}
