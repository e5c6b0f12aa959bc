import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { useBlog } from '../support/blog.ts';
import {
  button,
  confirmation,
  expectAccessible,
  expectText,
  fillProposal,
  link,
  refocus,
  useBrowser,
} from '../support/browser.ts';
import { handlingPath, until } from '../support/stack.ts';
import { sevenTasks } from '../support/tasks.ts';

const blog = useBlog();
const browser = useBrowser(blog);

const erased = async () => (await blog.erase((await blog.addUser()).key)).id;
const statusOf = async (id: string) => (await blog.detail(id)).status;
const proposalsOf = async (id: string) => (await blog.call('operator', `${handlingPath}/cases/${id}`)).body.proposals;
const hold = (caseId: string) =>
  blog.call('operator', '/admin/holds', { id: crypto.randomUUID(), caseId, kind: 'legal', reason: 'In court' });

async function proposed(more = {}) {
  const id = await erased();
  expect((await blog.propose(id, more)).status).toBe(201);
  return id;
}

let neverDecided: Promise<string> | undefined;
const undecided = () => (neverDecided ??= proposed());

async function confirm(page: Page) {
  await page.getByLabel('Reason').fill('I read the evidence');
  // A refresh that is still under way would clear it again.
  await until('the confirmation to hold', async () => {
    await confirmation(page)
      .check()
      .catch(() => {});
    return page.getByRole('button', { name: /^Reject/ }).isEnabled();
  });
  return page;
}

const confirmed = async (id: string) => confirm(await browser.open('reviewer', `/case/${id}/review`));

async function expectCleared(page: Page) {
  await expectText(page, 'cleared your confirmation');
  expect(await confirmation(page).isChecked()).toBe(false);
  expect(await button(page, 'Complete the case').isEnabled()).toBe(false);
  expect(await page.getByLabel('Reason').inputValue()).toBe('I read the evidence');
}

/** Moves within the app, as its links do, so that requests in flight stay in flight. */
const switchTo = (page: Page, id: string) =>
  page.evaluate(`history.pushState({}, '', '/admin/case/${id}/review'); dispatchEvent(new PopStateEvent('popstate'))`);

/** Holds back the next answer from a route, once the API has given it. */
async function delayAnswer(page: Page, path: string) {
  const [answered, released, delivered] = [0, 1, 2].map(() => Promise.withResolvers<void>());
  await page.route(
    `**${path}`,
    async (route) => {
      const response = await route.fetch();
      answered.resolve();
      await released.promise;
      await route.fulfill({ response });
      delivered.resolve();
    },
    { times: 1 },
  );
  return { answered: answered.promise, release: () => (released.resolve(), delivered.promise) };
}

test('an operator proposes, cannot review it, and an independent reviewer completes the case', async () => {
  const id = await erased();
  const digest = hash('sha256', 'The evidence');
  const operator = await browser.open('operator', `/case/${id}`);
  const sent: string[] = [];
  operator.on('request', (request) => sent.push(request.postData() ?? ''));
  await blog.reaches(id, 'awaiting_review');
  await button(operator, 'Claim').click();
  await link(operator, 'Propose the handling').click();
  await expectText(operator, '7 outcomes still unknown');
  await fillProposal(operator);
  await button(operator, 'Submit the proposal').click();
  await link(operator, 'See the proposal').click();
  await expectText(operator, 'Nobody reviews their own proposal');
  expect(sent.join()).toContain(digest);
  expect(sent.join()).not.toContain('The evidence');

  const reviewer = await browser.open('reviewer', `/case/${id}`);
  await link(reviewer, 'Review the proposal').click();
  const [{ manifest, manifestChecksum }] = await proposalsOf(id);
  expect(await reviewer.getByRole('group', { name: 'The manifest' }).last().textContent()).toBe(manifest);
  await expectText(reviewer, 'does not certify');
  const task = reviewer.getByRole('group', { name: 'Notifications' });
  await expectText(task, digest);
  for (const [content, verdict] of [
    ['Something else', 'differs'],
    ['The evidence', 'matches'],
  ]) {
    const dataTransfer = await reviewer.evaluateHandle(
      `(data => (data.items.add(new File(['${content}'], 'copy.txt')), data))(new DataTransfer())`,
    );
    await task.dispatchEvent('drop', { dataTransfer });
    await expectText(task, `Your copy ${verdict}`);
  }
  await button(await confirm(reviewer), 'Complete the case').click();
  await expectText(reviewer, 'The case is completed');
  await expectText(reviewer.getByRole('region', { name: 'Receipt' }), manifestChecksum);
  expect(await statusOf(id)).toBe('completed');
});

test('what was typed survives a refusal and a refresh, and a retry after a lost answer is the same proposal', async () => {
  const { key, email } = await blog.addUser();
  const { id } = await blog.erase(key);
  await blog.draft(id);
  const page = await browser.open('operator', `/case/${id}/propose`);
  await fillProposal(page);
  await page.getByLabel('Reason').fill(`Wrote to ${email}`);
  await button(page, 'Submit the proposal').click();
  await expectText(page, 'address_in_text');
  await page.getByLabel('Reason').fill('Wrote to them');

  await page.route('**/bulk/propose', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Submit the proposal').click();
  await expectText(page, 'Quietus did not answer');
  const recorded = await proposalsOf(id);
  expect(recorded).toMatchObject([{ reason: 'Wrote to them' }]);
  await page.reload();
  await button(page, 'Submit the proposal').click();
  await expectText(page, 'Proposal recorded');
  expect(await proposalsOf(id)).toEqual(recorded);
});

test('an unknown outcome cannot be completed', async () => {
  const tasks = sevenTasks();
  tasks[3].outcome = 'unknown';
  const page = await confirmed(await proposed({ tasks }));
  await expectText(page, 'A task has an unknown outcome');
  expect(await button(page, 'Complete the case').isEnabled()).toBe(false);
});

test('a hold clears the confirmation, and the held case can be rejected, which leaves its status alone', async () => {
  const id = await proposed();
  const page = await confirmed(id);
  await hold(id);
  await refocus(page);
  await expectText(page, 'A hold is in force');
  await expectCleared(page);
  await confirm(page);
  expect(await button(page, 'Complete the case').isEnabled()).toBe(false);
  await button(page, 'Reject the proposal').click();
  await expectText(page, 'The proposal is rejected');
  expect([await statusOf(id), (await proposalsOf(id))[0].status]).toEqual(['blocked', 'rejected']);
});

test('a permission revoked in the middle of a review refuses it', async () => {
  const id = await undecided();
  const page = await confirm(await browser.open('second-reviewer', `/case/${id}/review`));
  await blog.call('administrator', '/admin/staff', {
    oidcSubject: 'second-reviewer',
    name: 'Moved on',
    capabilities: ['hold'],
  });
  // The page may have noticed already, in which case the button is off.
  await button(page, 'Complete the case').click({ force: true });
  await refocus(page);
  await expectText(page, 'The caller lacks the capability');
  await expectText(page, 'Moved on');
  expect(await statusOf(id)).toBe('awaiting_review');
  await page.goto('about:blank');
});

test('regaining the focus clears a confirmation, and so does the periodic refresh', async () => {
  const page = await browser.open('reviewer', '/on-hold');
  await page.clock.install();
  await confirmed(await undecided());
  await refocus(page);
  await expectCleared(page);
  await confirm(page);
  await page.clock.fastForward('01:01');
  await expectCleared(page);
});

test('a switch of subject clears a confirmation, and late answers never show as the other case', async () => {
  const [first, other] = [await proposed(), await undecided()];
  const page = await confirmed(other);
  const reading = await delayAnswer(page, '/bulk/inspect');
  await switchTo(page, first);
  await reading.answered;
  expect(await page.getByText(other).count()).toBe(0);
  await switchTo(page, other);
  await expectText(page, other);
  await reading.release();
  expect(await confirmation(page).isChecked()).toBe(false);
  expect(await page.getByText(first).count()).toBe(0);

  await switchTo(page, first);
  await expectText(page, first);
  const review = await delayAnswer(page, '/bulk/review');
  await button(await confirm(page), 'Complete the case').click();
  await review.answered;
  await switchTo(page, other);
  await confirm(page);
  await review.release();
  // Any command's answer refreshes the page, which shows that this one has arrived.
  await expectCleared(page);
  expect(await page.getByText(first).or(page.getByText('The case is completed')).count()).toBe(0);
  expect([await statusOf(first), await statusOf(other)]).toEqual(['completed', 'awaiting_review']);
});

test('a review of many shows what differs, and a change to one case clears the confirmation', async () => {
  const tasks = sevenTasks();
  tasks[4].evidenceRef = 'tickets/another';
  const ids = [await undecided(), await proposed({ tasks })];
  const page = await browser.open('reviewer', '/?view=to_review');
  for (const id of ids) await page.getByLabel(`Select case ${id.slice(0, 8)}`).check();
  await link(page, 'Review 2 cases').click();
  await confirm(page);
  const differing = page.getByRole('region', { name: 'What differs' }).getByRole('heading', { level: 3 });
  expect(await differing.allTextContents()).toEqual(['Notifications']);
  await hold(ids[1]);
  await refocus(page);
  await expectText(page, '1 case cannot be completed');
  expect(await confirmation(page).isChecked()).toBe(false);
  await expectAccessible(page);
});

test('a receipt for another case, proposal, checksum or decision is an error', async () => {
  const id = await proposed();
  const page = await confirmed(id);
  const changes = [
    { caseId: crypto.randomUUID() },
    { proposalId: crypto.randomUUID() },
    { manifestChecksum: 'ab'.repeat(32) },
    { outcome: 'rejected' },
  ];
  // The page goes on seeing the proposal as pending, so that each retry fetches the one real receipt.
  const pending = (await blog.call('reviewer', '/admin/bulk/inspect', { caseIds: [id] })).body;
  await page.route('**/bulk/inspect', (route) => route.fulfill({ json: pending }));
  await blog.review((await proposalsOf(id))[0]);
  for (const change of changes) {
    await page.route(
      '**/bulk/review',
      async (route) => {
        const json = await (await route.fetch()).json();
        Object.assign(json.results[0].value, change);
        await route.fulfill({ json });
      },
      { times: 1 },
    );
    await button(await confirm(page), 'Complete the case').click();
    await expectText(page.getByRole('alert'), 'receipt_mismatch');
    expect(await page.getByText('The case is completed').count()).toBe(0);
    await button(page, 'Back to the review').click();
  }
});

test('a manifest that is not the one under its checksum cannot be signed', async () => {
  const id = await undecided();
  const page = await browser.open('reviewer', '/on-hold');
  await page.route('**/bulk/inspect', async (route) => {
    await route.fulfill({
      contentType: 'application/json',
      body: (await (await route.fetch()).text()).replaceAll('tickets/', 'other/'),
    });
  });
  await switchTo(page, id);
  await expectText(page, 'The manifest does not match its checksum');
  await page.getByLabel('Reason').fill('I read the evidence');
  await confirmation(page).check();
  expect(await button(page, 'Complete the case').isEnabled()).toBe(false);
});
