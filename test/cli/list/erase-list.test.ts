import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { useBlog } from '../../support/blog.ts';
import { quietus } from '../../support/cli.ts';
import { temporaryFolder } from '../../support/run.ts';

const blog = useBlog();
const caseCount = async () => (await blog.control.query('SELECT FROM control.erasure_case')).length;
const outcomes = ({ lines }: any) => lines.map(({ outcome }: any) => outcome);

async function eraseFrom(lines: string[], ...more: string[]) {
  const file = join(temporaryFolder(), 'backlog.csv');
  writeFileSync(file, lines.join('\r\n'));
  const { code, stdout } = await quietus(blog.env, 'erase', '--from', file, '--json', ...more);
  return { ...JSON.parse(stdout), code };
}

test('one bad line keeps every case from opening, and all bad lines are named at once', async () => {
  const [{ key }, other] = [await blog.addUser(), await blog.addUser()];
  const lines = [key, '9.0072E+15', '777', 'abc', `${other.key},${other.email}`, `${key},,ccpa`];
  const { code, faults } = await eraseFrom(['subject,reference,regulation', ...lines]);
  expect(code).toBe(1);
  expect(faults.map(({ line, message }: any) => `${line} ${/rounded|\w+_\w+|other terms/.exec(message)}`)).toEqual([
    '3 rounded',
    '4 subject_not_found',
    '5 subject_not_found',
    '6 address_in_text',
    '7 other terms',
  ]);
  expect(outcomes(await eraseFrom([key], '--dry-run'))).toEqual(['ready']);
  expect((await quietus(blog.env, 'erase', key, '--dry-run')).code).toBe(2);
  expect(await caseCount()).toBe(0);
});

test('run again, it opens nothing twice: not for a gone account, a cancelled case, or the new holder of a key', async () => {
  const [gone, passed, scheduled, added] = [
    await blog.addUser(),
    await blog.addUser(),
    await blog.addUser(),
    await blog.addUser(),
  ];
  const lines = [`00${gone.key},2026-12-01`, passed.key, passed.key, `${scheduled.key},,2099-01-01`];
  const header = 'subject,received_at,not_before';
  const first = await eraseFrom([header, ...lines]);
  expect(first).toMatchObject({ code: 0, opened: 3 });
  const [goneCase, passedCase, scheduledCase] = first.lines.map(({ caseId }: any) => caseId);
  expect((await blog.reaches(goneCase, 'awaiting_review')).deadline).toBe('2027-01-01T00:00:00.000Z');
  await blog.reaches(passedCase, 'awaiting_review');
  expect([await blog.rowsOf(gone), await blog.rowsOf(passed), await blog.rowsOf(scheduled)]).toEqual([0, 0, 5]);

  await blog.app.query('INSERT INTO users (id) VALUES ($1)', [passed.key]);
  await blog.call('application', `/v1/erasures/${scheduledCase}/cancel`, {});
  const second = await eraseFrom([header, added.key, ...lines.toReversed(), `0${passed.key}`]);
  expect(second.code).toBe(1);
  expect(outcomes(second)).toEqual(['opened', 'left_alone', 'left_alone', 'has_case', 'left_alone']);
  expect(await caseCount()).toBe(4);
  expect(await blog.rowsOf(passed)).toBe(1);
});

test('a subject whom the application erased is passed over, and one who once cancelled is not', async () => {
  const [erased, undecided] = [await blog.addUser(), await blog.addUser()];
  const { id } = await blog.erase(erased.key);
  const cancelled = await blog.erase(undecided.key, { notBefore: '2099-01-01T00:00:00Z' });
  await blog.call('application', `/v1/erasures/${cancelled.id}/cancel`, {});
  await blog.reaches(id, 'awaiting_review');
  const { code, lines } = await eraseFrom([erased.key, undecided.key]);
  expect({ code, lines }).toMatchObject({
    code: 0,
    lines: [{ outcome: 'has_case', caseId: id }, { outcome: 'opened' }],
  });
});

test('two runs at once open one case for each subject of a long list', async () => {
  await blog.worker.stop();
  const before = await caseCount();
  const keys = (await blog.app.query('INSERT INTO users SELECT FROM generate_series(1, 300) RETURNING id')).map(
    ({ id }) => id,
  );
  const [one, other] = await Promise.all([eraseFrom(keys), eraseFrom(keys.toReversed())]);
  expect([one.code, other.code, one.opened + other.opened]).toEqual([0, 0, 300]);
  expect(await caseCount()).toBe(before + 300);
});
