import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { blogInventory, useBlog } from '../support/blog.ts';
import {
  button,
  confirmation,
  expectAccessible,
  expectText,
  fillDialog,
  fillProposal,
  link,
  refocus,
  useBrowser,
} from '../support/browser.ts';

const blog = useBlog();
const browser = useBrowser(blog);
const markup = `<img src=x id=typed onerror="alert('&amp;')"><b id=typed>`;

/** The markup shows as it was typed and made no element, on a page that passes axe. */
async function expectSound(page: Page, text = markup) {
  await expectText(page, text);
  expect(await page.locator('#typed').count()).toBe(0);
  await expectAccessible(page);
}

async function approve(page: Page, label: string) {
  await confirmation(page).check();
  await button(page, label).click();
}

// These follow one case through the pages, in order.
let [caseId, subject] = ['', ''];

test('an administrator adds staff, a key and a webhook, and revokes the key', async () => {
  const page = await browser.open('administrator', '/access');
  await fillDialog(page, 'Edit Demo operator', { Name: `Operator ${markup}` });
  await fillDialog(page, 'Add a staff member', { Name: 'Newcomer', 'Subject ID': markup });
  await fillDialog(page, 'Add a key', { Name: markup });
  const bearer = (await page.getByText(/^qk_/).textContent())!;
  const check = async () =>
    (await blog.call({ bearer }, '/v1/suppressions/check', { identifier: 'subject', value: '0' })).status;
  expect(await check()).toBe(200);
  await fillDialog(page, `Revoke ${markup}`);
  expect(await check()).toBe(401);
  await fillDialog(page, 'Add a webhook', { Address: `${blog.url}/healthz` });
  await expectSound(page, 'Up to date');
  await fillDialog(page, 'Remove');
  await expectText(page, 'There is no webhook');
  await page.goto('about:blank');
});

test('a new inventory is approved from its diff', async () => {
  // Without a witness, a key that comes back is for staff to rule on.
  const source = `${blogInventory.replace(', witness: [created_at]', '')}outside: [${JSON.stringify(markup)}]
handling:
  notifications: { systemScope: The mailer, policyRef: policies/mail }
retention:
  - { table: users, after: created_at, maxAge: 10 years, set: { email: null } }`;
  const operator = await browser.open('operator', '/inventory');
  await fillDialog(operator, 'Propose a new version', { 'The YAML text': source });
  await expectText(operator, 'once a reviewer who did not propose it');
  const reviewer = await browser.open('reviewer', operator.url().split('/admin')[1]);
  await expectText(reviewer.getByRole('group', { name: 'Changes' }), /^\+.*The mailer/);
  await expectSound(reviewer);
  await approve(reviewer, 'Approve and freeze');
  await expectText(reviewer, 'Version 2');
});

test('staff open a case by address, extend it, hold it, approve its plan, and clear its blockers', async () => {
  const user = await blog.addUser();
  subject = user.key;
  await blog.app.query('INSERT INTO subscriptions VALUES ($1)', [subject]);
  const page = await browser.open('operator', '/new');
  await page.getByLabel('E-mail address').fill(user.email);
  await page.keyboard.press('Enter');
  await button(page, 'Use this key').click();
  await page.getByLabel('Method').fill(markup);
  await page.getByLabel('Reference').fill(markup);
  await expectAccessible(page);
  await button(page, 'Rehearse and open the case').click();
  await expectText(page, 'It would be blocked: precondition');
  caseId = page.url().split('/').at(-1)!;
  await fillDialog(page, 'Extend', { Reason: markup });
  await fillDialog(page, 'Place a hold', { Reason: markup });
  await expectText(page, 'Blocked: on hold');
  await expectSound(page);
  await link(page, 'Holds').click();
  await button(page, 'Lift').click();
  await expectSound(page, 'cannot be brought back');
  await button(page, 'Lift the hold').click();
  await expectText(page, 'No hold is in force');

  const reviewer = await browser.open('reviewer', `/case/${caseId}`);
  await approve(reviewer, 'Approve and erase');
  await blog.reaches(caseId, 'precondition');
  await blog.app.query('DELETE FROM subscriptions');
  await browser.open('operator', `/case/${caseId}`);
  await blog.addUser(user.email);
  await button(page, 'Resume').click();
  await button(page, 'Propose a ruling').click();
  await page.getByLabel(/^Confirm/).check();
  await page.getByLabel('Reason and evidence').fill(markup);
  await button(page, 'Send to a second person').click();
  await expectText(page, 'Awaits a second person');
  await refocus(reviewer);
  await expectSound(reviewer, 'Awaits a second person');
  await approve(reviewer, 'Approve the ruling');
  await expectText(reviewer, 'Next: propose the handling');
  expect(await blog.rowsOf(user)).toBe(0);
});

test('the queue keeps its filters in the URL, is searched from the keyboard, and survives a failed load', async () => {
  const page = await browser.open('operator', '/?view=blocked');
  await expectText(page, 'No case is blocked');
  await page.keyboard.press('/');
  await page.keyboard.type(subject);
  await page.keyboard.press('Enter');
  await page.getByLabel(`Select case ${caseId.slice(0, 8)}`).check();
  expect(new URL(page.url()).search).toBe(`?view=all&search=${subject}`);
  await page.route('**/admin/cases?*', (route) => route.abort(), { times: 1 });
  await refocus(page);
  await expectSound(page, 'Quietus did not answer');
  await page.goBack();
  await expectText(page, 'No case is blocked');
});

test('a proposal starts from the inventory, and ends in a certificate and an overdue retention review', async () => {
  const page = await browser.open('operator', `/case/${caseId}/propose`);
  const task = page.getByRole('region', { name: 'Notifications' });
  expect(await task.getByLabel('System scope').inputValue()).toBe('The mailer');
  expect(await task.getByLabel('Unknown').isChecked()).toBe(true);
  await fillProposal(page, { text: markup });
  await task.getByLabel('Documented retention').check();
  await task.getByLabel('Review by').fill('2099-01-31');
  await expectAccessible(page);
  await button(page, 'Submit the proposal').click();
  await expectSound(page, 'Proposal recorded');

  const reviewer = await browser.open('reviewer', `/case/${caseId}/review`);
  await expectSound(reviewer, '31 Jan 2099');
  await reviewer.getByLabel('Reason').fill(markup);
  await approve(reviewer, 'Complete the case');
  await expectSound(reviewer, 'The case is completed');
  await link(reviewer, `← Case ${caseId.slice(0, 8)}`).click();
  await link(reviewer, 'See the certificate').click();
  await expectSound(reviewer, 'Documented retention, to review by 31 Jan 2099');
  const [download] = await Promise.all([
    reviewer.waitForEvent('download'),
    link(reviewer, 'Download the signed file').click(),
  ]);
  const { jws } = (await blog.call('application', `/v1/erasures/${caseId}/certificate`)).body;
  expect(await readFile(await download.path(), 'utf8')).toBe(jws);

  await blog.control.query("UPDATE control.retention_review SET due_at = now() - interval '2 days'");
  await link(page, 'Queue').click();
  await refocus(page);
  await link(page, 'Go through them').click();
  await expectSound(page, '2 days overdue');
  await fillDialog(page, 'Record the review', { 'What you found': markup });
  await expectText(page, 'No review is overdue');
});

test('a sweep is started, and shows what it did', async () => {
  await blog.app.query("INSERT INTO users (email, created_at) VALUES ('old@blog.example', '2001-01-01')");
  const page = await browser.open('operator', '/upkeep/sweeps');
  await fillDialog(page, 'Sweep now');
  await expectSound(page, '1 redacted');
});

test('a restored store raises a banner, until a replay that two people ruled on has erased the subject again', async () => {
  await blog.app.query('INSERT INTO users (id) VALUES ($1)', [subject]);
  await blog.app.query('TRUNCATE quietus.executions, quietus.counts, quietus.watermark');
  const page = await browser.open('operator', '/');
  await link(page, 'Go to replays').click();
  await expectSound(page, 'Needs replay');
  await fillDialog(page, 'Start a replay');
  await page.getByLabel('Ruling on').selectOption('The same person');
  await expectAccessible(page);
  await button(page, 'Replay with these rulings').click();
  await expectText(page, 'once a reviewer who did not request it');
  const reviewer = await browser.open('reviewer', page.url().split('/admin')[1]);
  await approve(reviewer, 'Approve and replay');
  await expectText(reviewer, '1 deleted');
  await expectText(reviewer, 'Completed');
  await refocus(page);
  await page.getByText(/The store .* was restored/).waitFor({ state: 'detached' });
  expect(await blog.app.query('SELECT FROM users WHERE id = $1', [subject])).toEqual([]);
});

test('a restored control database raises a banner, which an administrator acknowledges', async () => {
  await blog.control.query('INSERT INTO control.control_restore (newest_lost) SELECT id FROM control.execution');
  const page = await browser.open('administrator', '/nowhere');
  await expectSound(page, 'The control database was restored');
  await fillDialog(page, 'Acknowledge', { Reason: markup });
  await page.getByText('The control database was restored').waitFor({ state: 'detached' });
  expect((await blog.call('operator', '/admin/ledger')).body.controlRestore).toBeNull();
});

test("each of a drift's problems has a line of its own", async () => {
  const { key } = await blog.addUser();
  await blog.app.query('CREATE TABLE likes (user_id bigint); CREATE TABLE stars (user_id bigint)');
  const { id } = await blog.erase(key);
  await blog.reaches(id, 'inventory_drift');
  const page = await browser.open('operator', `/case/${id}`);
  expect((await page.getByText('The inventory does not fit').innerText()).split('\n')).toEqual([
    'The inventory does not fit the schema.',
    expect.stringContaining('likes'),
    expect.stringContaining('stars'),
  ]);
  await blog.app.query('DROP TABLE likes, stars');
});
