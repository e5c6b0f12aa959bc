import { expect, test } from '@jest/globals';
import { openObjectStore } from '../../../src/stores/objects/open.ts';

const endpoint = 'http://127.0.0.1/hidden';

test.each([
  ['objects', {}, 'AT is not set'],
  ['objects', { AT: '/hidden' }, 'AT must be s3://bucket/prefix or file:///folder'],
  ['objects', { AT: 'file:hidden' }, 'AT must be s3://'],
  ['objects', { AT: 'file://hidden/media' }, 'AT must be s3://'],
  ['objects', { AT: 'file:///hidden#1' }, 'AT must be s3://'],
  ['objects', { AT: 'file:///' }, 'AT must name a folder'],
  ['objects', { AT: 's3:///hidden' }, 'AT must have the form'],
  ['objects', { AT: 's3://me:hidden@bucket' }, 'AT must not hold credentials'],
  ['objects', { AT: 's3://bucket/hidden//a' }, 'AT has a prefix that is not a plain path'],
  ['objects', { AT: 's3://bucket?endpiont=hidden' }, 'AT takes only endpoint, region, forcePathStyle'],
  ['objects', { AT: 's3://bucket?endpoint=hidden:9000' }, 'AT needs an http or https endpoint'],
  ['objects', { AT: 's3://bucket', AWS_ACCESS_KEY_ID: 'hidden' }, 'AWS_SECRET_ACCESS_KEY'],
  ['http', { AT: 'ftp://hidden' }, 'AT must be an http or https URL'],
  ['http', { AT: endpoint }, 'AT_SECRET is not set'],
  ['http', { AT: endpoint, AT_SECRET: 'whsec_hidden' }, 'AT_SECRET must be whsec_'],
])('an %s store with %j is refused without quoting the value', (type, env, message) => {
  const open = () => openObjectStore('media', { type, env: 'AT' }, env);
  expect(open).toThrow(
    expect.objectContaining({ name: 'StoreUnavailable', message: expect.stringContaining(message) }),
  );
  expect(open).not.toThrow('hidden');
});
