import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { NotGenuine, sign, signingKeyFrom, verify } from '../../src/certificates/jws.ts';
import { Quietus, verifyWebhook } from '../../src/client/index.ts';
import { rotateSecret } from '../../src/control/owner.ts';
import { useBlog } from '../support/blog.ts';
import { quietus } from '../support/cli.ts';
import { answerOf, connect } from '../support/desk.ts';
import { startReceiver } from '../support/receiver.ts';
import { temporaryFolder } from '../support/run.ts';
import { identity, until } from '../support/stack.ts';
import { sevenTasks } from '../support/tasks.ts';

const blog = useBlog();
const run = (...args: string[]) => quietus(blog.env, ...args);
const client = () => new Quietus({ url: blog.url, apiKey: blog.env['QUIETUS_API_KEY'] });
const publishedKeys = async () => (await (await fetch(`${blog.url}/.well-known/jwks.json`)).json()).keys;
const subject = '918273645546372819';
const email = 'erased.person@blog.example';
const reviewBy = '2099-01-01T00:00:00.000Z';
const id = randomUUID();
const late = randomUUID();
let manifestChecksum: string;
let events: unknown[];

function saved(text: string) {
  const file = join(temporaryFolder(), 'saved');
  writeFileSync(file, text);
  return file;
}

beforeAll(async () => {
  await using receiver = await startReceiver();
  const { secret } = JSON.parse((await run('webhooks', 'add', `${receiver.url}?token=hidden`, '--json')).stdout);
  await blog.app.query(`SELECT setval('users_id_seq', ${subject}, false)`);
  await blog.addUser(email);
  await client().erase({ id, subject, identity: { method: 'session', reference: `login-of-${subject}` } });
  const tasks = sevenTasks().map((task) => ({ ...task, evidenceRef: `tickets/${subject}`, policyRef: subject }));
  Object.assign(tasks[0], { outcome: 'documented_retention', reviewBy });
  const { body: proposal } = await blog.propose(id, { tasks, reason: `Account ${subject} is handled` });
  await blog.review(proposal, { reason: `I read about ${subject}` });
  manifestChecksum = proposal.manifestChecksum;
  await until('both webhooks', async () => receiver.calls.length === 2);
  events = receiver.calls.map((call) => verifyWebhook(secret, call));
  await client().erase({
    id: late,
    subject: (await blog.addUser()).key,
    identity,
    receivedAt: '2026-03-31T23:59:59.999Z',
  });
  await blog.reaches(late, 'awaiting_review');
});

describe('a certificate', () => {
  test('states the counts, the outcomes and the signers, and nothing of the subject', async () => {
    const [{ certificate, jws }, again] = await Promise.all([client().certificate(id), client().certificate(id)]);
    expect(again.jws).toBe(jws);
    const { inventoryChecksum, handling } = await client().report(id);
    const { proposer, reviewer } = handling!;
    expect(certificate).toMatchObject({ caseId: id, manifestChecksum, inventoryChecksum, proposer, reviewer });
    expect(certificate.scopes[1].rules).toContainEqual(expect.objectContaining({ table: 'posts', rows: 2 }));
    expect(certificate.outcomes).toHaveLength(7);
    expect(certificate.outcomes[0]).toMatchObject({ outcome: 'documented_retention', reviewBy });
    expect(certificate.meaning).toContain('does not certify');
    expect(Buffer.from(jws.split('.')[1], 'base64url').toString()).not.toMatch(new RegExp(`${subject}|${email}`));
  });

  test('fails with any one byte changed, added or dropped, or under another key', async () => {
    const [{ jws }, keys] = [await client().certificate(id), await publishedKeys()];
    const changed = Array.from(jws, (byte, at) => jws.slice(0, at) + (byte === 'A' ? 'B' : 'A') + jws.slice(at + 1));
    // The last character has bits that a decoder ignores.
    const endings = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte)).flatMap((byte) => [
      jws.slice(0, -1) + byte,
      jws + byte,
    ]);
    const { payload } = await verify(jws, keys);
    const forged = await sign(signingKeyFrom(Buffer.alloc(32, 1)), payload as object);
    const all = new Set([...changed, ...endings, jws.slice(0, -1), forged]).difference(new Set([jws]));
    const errors = await Promise.all([...all].map((text) => verify(text, keys).catch((error) => error)));
    expect(errors.filter((error) => !(error instanceof NotGenuine))).toEqual([]);
  });

  test('is refused until the case is completed, and never replaced, by SQL itself', async () => {
    await expect(client().certificate(late)).rejects.toMatchObject({ code: 'not_completed' });
    await using service = await connect(blog.control.serviceUrl);
    expect(await answerOf(service.call('issue_certificate', { case: late, jws: 'x' }))).toBe('not_completed');
    const { jws } = await client().certificate(id);
    expect(await service.call('issue_certificate', { case: id, jws: 'x' })).toBe(jws);
    await expect(blog.control.query("UPDATE control.certificate SET jws = 'x'")).rejects.toThrow('immutable');
  });

  test('signed before a rotation of the secret verifies after it, offline', async () => {
    const { stdout: jws } = await run('certificate', 'get', id);
    await blog.control.query("UPDATE control.staff SET name = name || ' (renamed)'");
    await rotateSecret(blog.control.ownerUrl, blog.env['QUIETUS_SECRET'], 'n'.repeat(32));
    await blog.api.start({ QUIETUS_SECRET: 'n'.repeat(32) });
    expect((await client().certificate(id)).jws).toBe(jws.trim());

    const keys = saved((await quietus({ QUIETUS_URL: blog.url }, 'certificate', 'keys')).stdout);
    const [genuine, changed, swapped] = await Promise.all([
      quietus({}, 'verify', saved(`\uFEFF${jws.trim()}\r\n`), '--keys', keys),
      quietus({}, 'verify', saved(jws.replace('.e', '.f')), '--keys', keys, '--json'),
      quietus({}, 'verify', keys, '--keys', saved(jws)),
    ]);
    expect(genuine).toMatchObject({ code: 0, stdout: expect.stringMatching(/is genuine[^]*posts +2 rows +deleted/) });
    expect([changed.code, JSON.parse(changed.stdout).valid]).toEqual([1, false]);
    expect(swapped).toMatchObject({ code: 1, stderr: expect.stringContaining('is not a set of keys') });
  });
});

test('the worker tells the application of the erasure and the completion, and staff see what fails', async () => {
  expect(events).toMatchObject([
    { type: 'erasure.erased', data: { id } },
    { type: 'erasure.completed', data: { id } },
  ]);
  const { id: target } = await until('a failure', async () =>
    (await blog.call('operator', '/admin/webhooks')).body.targets.find(({ failing }: any) => failing),
  );
  const listed = await run('webhooks');
  expect(listed).toMatchObject({ code: 1, stdout: expect.stringMatching(/hooks +0 +1 +0 +\w+ at /) });
  expect(listed.stdout).not.toMatch(/hidden|whsec/);
  expect((await run('webhooks', 'retry', target)).code).toBe(0);
  expect(JSON.parse((await run('webhooks', 'remove', target, '--json')).stdout)).toEqual({ targets: [] });
});

test('the client reads a case, checks a suppression, and names a refusal', async () => {
  expect((await client().get(id)).status).toBe('completed');
  expect([await client().isSuppressed('subject', subject), await client().isSuppressed('subject', '1')]).toEqual([
    true,
    false,
  ]);
  await expect(client().erase({ id: randomUUID(), subject: '1', identity })).rejects.toMatchObject({
    name: 'Refused',
    code: 'subject_not_found',
  });
});

describe('the export', () => {
  test('has dates, deadlines, signers and checksums, and no cell that could run', async () => {
    await blog.control.query(`UPDATE control.staff SET name = CASE oidc_subject
      WHEN 'operator' THEN '=HYPERLINK("x")' WHEN 'reviewer' THEN E' @Zoë;=1+1\\n-2' ELSE name END`);
    const { stdout } = await run('export', '--from', '2026-03-31', '--to', '2099-01-01');
    expect(parse(stdout, { columns: true, bom: true })).toMatchObject([
      { caseId: late, deadline: '2026-04-30T23:59:59.999Z', deadlineOutcome: 'missed', closedAt: '', reviewer: '' },
      {
        caseId: id,
        deadlineOutcome: 'met',
        manifestChecksum,
        proposer: `'=HYPERLINK("x")`,
        reviewer: "' @Zoë;'=1+1 -2",
      },
    ]);
    expect(stdout).not.toContain(subject);
  });

  test('takes whole days, and each case once across pages', async () => {
    await blog.control.query(
      `INSERT INTO control.erasure_case (id, origin, stage, subject_digest, inventory_id, regulation, received_at, deadline, closed_at)
       SELECT gen_random_uuid(), origin, 'cancelled', subject_digest, inventory_id, regulation,
              '2026-04-01Z'::timestamptz + n / 600 * interval '1 ms', deadline, now()
       FROM control.erasure_case, generate_series(1, 1400) n WHERE id = $1`,
      [id],
    );
    const [march, april, empty, wrong] = await Promise.all([
      run('export', '--from', '2026-03-01', '--to', '2026-03-31', '--json'),
      run('export', '--from', '2026-04-01', '--to', '2026-04-01', '--format', 'jsonl'),
      run('export', '--from', '2020-01-01', '--to', '2020-01-01'),
      run('export', '--from', '2026-02-30', '--to', '2026-04-01'),
    ]);
    expect(JSON.parse(march.stdout).caseId).toBe(late);
    const ids = april.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).caseId);
    expect([ids.length, new Set(ids).size]).toEqual([1400, 1400]);
    expect(empty.stdout).toMatch(/^\uFEFFcaseId,.*manifestChecksum\r\n$/);
    expect(wrong.code).toBe(2);
    expect((await blog.call('application', '/admin/export?from=2026-01-01&to=2026-01-01')).status).toBe(403);
    expect((await blog.call('reviewer', '/admin/export?from=2026-01-02&to=2026-01-01')).status).toBe(400);
  });
});

test('describe writes the text, but not while the frozen inventory fails its check', async () => {
  expect((await run('describe')).stdout).toContain('- Deleted: posts, letters and mail log.');
  await blog.app.query('CREATE TABLE diaries (user_id bigint REFERENCES users)');
  expect(await run('describe')).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/diaries.*inventory_drift/),
  });
});
