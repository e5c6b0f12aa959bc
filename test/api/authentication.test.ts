import { describe, expect, test } from '@jest/globals';
import { generateKeyPair, SignJWT } from 'jose';
import { useBlog } from '../support/blog.ts';
import { handlingPath, identity } from '../support/stack.ts';

const blog = useBlog();
const refusal = (status: number, code: string) => ({ status, body: { status, code } });

describe('tokens', () => {
  test('a missing, malformed, expired or foreign token is not authenticated', async () => {
    const { issuer, audience } = blog.identity;
    const foreign = await new SignJWT({ acr: 'aal2', iss: issuer, aud: audience, sub: 'operator' })
      .setProtectedHeader({ alg: 'RS256' })
      .setExpirationTime('1h')
      .sign((await generateKeyPair('RS256')).privateKey);
    const expired = await blog.identity.accessToken('operator', { lifetimeSeconds: -60 });
    for (const bearer of [foreign, expired, 'a.b.c', 'qk_unknown']) {
      expect(await blog.call({ bearer }, '/admin/cases')).toMatchObject(refusal(401, 'unauthenticated'));
    }
    const bare = await fetch(`${blog.url}/admin/cases`);
    expect([bare.status, bare.headers.get('content-type')]).toEqual([401, 'application/problem+json; charset=utf-8']);
  });

  test('a token for another audience is not authenticated', async () => {
    await blog.api.start({ QUIETUS_OIDC_AUDIENCE: 'urn:another' });
    expect(await blog.call('operator', '/admin/me')).toMatchObject(refusal(401, 'unauthenticated'));
    await blog.api.start();
  });

  test('a sign-in without a second factor can learn only that', async () => {
    const bearer = await blog.identity.accessToken('operator', { secondFactor: false });
    expect((await blog.call({ bearer }, '/admin/me')).body).toMatchObject({
      assurance: 'aal1',
      staff: { name: 'Demo operator' },
    });
    for (const path of ['/admin/cases', `/v1/erasures/${crypto.randomUUID()}`]) {
      expect(await blog.call({ bearer }, path)).toMatchObject(refusal(403, 'assurance_too_low'));
    }
  });

  test('an API key has no capability, and staff cannot take its path around approval', async () => {
    expect(await blog.call('application', '/admin/cases')).toMatchObject(refusal(403, 'not_permitted'));
    const body = { id: crypto.randomUUID(), subject: '1', identity };
    expect(await blog.call('operator', '/v1/erasures', body)).toMatchObject(refusal(403, 'not_permitted'));
  });

  test('a revocation holds from the next request', async () => {
    const { id, secret } = (await blog.call('administrator', '/admin/keys', { name: 'Spare' })).body;
    const query = { identifier: 'subject', value: '0' };
    expect((await blog.call({ bearer: secret }, '/v1/suppressions/check', query)).status).toBe(200);
    await blog.call('administrator', `/admin/keys/${id}/revoke`, {});
    expect((await blog.call({ bearer: secret }, '/v1/suppressions/check', query)).status).toBe(401);

    const { staff } = (await blog.call('second-reviewer', '/admin/me')).body;
    expect(await blog.call('operator', `/admin/staff/${staff.id}/revoke`, {})).toMatchObject(
      refusal(403, 'not_permitted'),
    );
    await blog.call('administrator', `/admin/staff/${staff.id}/revoke`, {});
    expect(await blog.call('second-reviewer', '/admin/cases')).toMatchObject(refusal(403, 'not_permitted'));
  });
});

describe('proposals and reviews', () => {
  test('a body that names an actor or an assurance is refused', async () => {
    const { id } = await blog.erase((await blog.addUser()).key);
    const { staff } = (await blog.call('reviewer', '/admin/me')).body;
    const claims = [{ actor: staff.id }, { assurance: 'aal2' }];
    for (const claim of claims) expect(await blog.propose(id, claim)).toMatchObject(refusal(400, 'invalid_request'));
    const proposal = (await blog.propose(id)).body;
    for (const claim of claims)
      expect(await blog.review(proposal, claim)).toMatchObject(refusal(400, 'invalid_request'));
    expect(await blog.review(proposal, {}, 'operator')).toMatchObject(refusal(403, 'reviewer_is_proposer'));
    expect((await blog.detail(id)).status).toBe('awaiting_review');
  });

  test("one case's execution, checksum or receipt never serves for another", async () => {
    const [one, other] = [await blog.erase((await blog.addUser()).key), await blog.erase((await blog.addUser()).key)];
    const [ones, others] = [(await blog.propose(one.id)).body, (await blog.propose(other.id)).body];
    expect(await blog.propose(one.id, { executionId: others.executionId })).toMatchObject(
      refusal(409, 'execution_mismatch'),
    );
    expect(await blog.propose(one.id, { id: others.id })).toMatchObject(refusal(409, 'id_reused'));
    const { manifestChecksum } = others;
    expect(await blog.review(ones, { manifestChecksum })).toMatchObject(refusal(409, 'checksum_mismatch'));

    const receipt = await blog.review(others);
    expect(receipt.body).toMatchObject({
      caseId: other.id,
      proposalId: others.id,
      manifestChecksum,
      outcome: 'accepted',
    });
    expect(await blog.review(others)).toEqual(receipt);
    expect((await blog.call('reviewer', `${handlingPath}/cases/${one.id}`)).body).toMatchObject({
      case: { status: 'awaiting_review' },
      eligibility: { complete: { eligible: true }, propose: { eligible: false } },
      proposals: [{ id: ones.id, status: 'pending', receipt: null }],
    });
  });
});

describe('limits', () => {
  test('bad input is refused by its field, and records nothing', async () => {
    const { key } = await blog.addUser();
    for (const [field, value] of [
      ['subject', 42],
      ['id', 'nope'],
      ['notBefore', 'tomorrow'],
      ['receivedAt', '2999-01-01T00:00:00Z'],
      ['identity', { method: 'a\0b', reference: 'x' }],
    ] as const) {
      const answer = await blog.erase(key, { [field]: value });
      expect(answer).toMatchObject(refusal(400, 'invalid_request'));
      expect(answer.body.detail).toContain(field);
    }
    expect(await blog.erase(key, { padding: 'x'.repeat(300_000) })).toMatchObject(refusal(413, 'body_too_large'));
    expect(await blog.erase('1\0')).toMatchObject(refusal(404, 'subject_not_found'));
    expect((await blog.call('operator', `/admin/cases?search=${key}`)).body.cases).toEqual([]);
  });

  test('requests past the rate are refused, whether or not they are authenticated', async () => {
    await blog.api.start({ QUIETUS_REQUESTS_PER_MINUTE: '2' });
    for (const bearer of ['qk_one', 'qk_two']) expect((await blog.call({ bearer }, '/admin/me')).status).toBe(401);
    expect(await blog.call('operator', '/admin/me')).toMatchObject(refusal(429, 'rate_limited'));
    await blog.api.start();
  });
});

test('the reference describes the routes, and needs no sign-in', async () => {
  const { paths } = await (await fetch(`${blog.url}/docs/json`)).json();
  expect(Object.keys(paths['/v1/erasures'].post.responses)).toEqual(['200', '202', 'default']);
  expect(paths[`${handlingPath}/{id}/review`].post.requestBody).toBeDefined();
  expect((await fetch(`${blog.url}/docs`)).status).toBe(200);
});

test('readiness fails, with the cause, while the service role could replace a guard', async () => {
  expect((await fetch(`${blog.url}/readyz`)).status).toBe(200);
  await blog.control.query(`GRANT ALL ON ALL TABLES IN SCHEMA control TO ${blog.control.serviceRole}`);
  const answer = await fetch(`${blog.url}/readyz`);
  expect([answer.status, (await answer.json()).detail]).toEqual([503, expect.stringContaining('TRIGGER')]);
});
