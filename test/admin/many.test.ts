import { expect, test } from '@jest/globals';
import pMap from 'p-map';
import type { Page } from 'playwright-core';
import { openCase } from '../../src/cases/open-case.ts';
import { openControl } from '../../src/control/control.ts';
import { apiSettings } from '../../src/settings.ts';
import { Stores } from '../../src/stores/stores.ts';
import { useBlog } from '../support/blog.ts';
import {
  button,
  confirmation,
  expectAccessible,
  expectText,
  fillProposal,
  link,
  useBrowser,
} from '../support/browser.ts';
import { executeCase } from '../support/ledger.ts';
import { identity } from '../support/stack.ts';

const blog = useBlog();
const browser = useBrowser(blog);

/** Erased by the engine directly, since their workflows would take most of the test's time. The reviews use Temporal. */
async function waitingCases(count: number) {
  await blog.worker.stop();
  await using control = await openControl(apiSettings(blog.env));
  const services = { control, stores: new Stores({ APP_DATABASE_URL: blog.app.url }) };
  const [{ id: apiKey }] = await blog.control.query('SELECT id FROM control.api_key');
  const erase = async () => {
    const id = crypto.randomUUID();
    await openCase(services, { apiKey }, { id, subject: (await blog.addUser()).key, identity });
    await control.call('next_move', { case: id });
    return executeCase(services, id);
  };
  const ids = await pMap(Array.from({ length: count }), erase, { concurrency: 3 });
  await services.stores.close();
  await blog.worker.start();
  return ids;
}

async function countClicks(page: Page, onClick: () => void) {
  page.setDefaultTimeout(240_000);
  await page.exposeFunction('onClick', onClick);
  await page.evaluate("addEventListener('pointerdown', () => onClick())");
  return page;
}

test('two people complete 100 waiting cases in at most 20 clicks, and one that went stale is refused alone', async () => {
  const ids = await waitingCases(101);
  // Choosing the evidence file takes two, which a test cannot make.
  let clicks = 2;

  const operator = await countClicks(await browser.open('operator', '/'), () => clicks++);
  await operator.getByRole('link', { name: 'To propose' }).click();
  await button(operator, 'Show more').click();
  await button(operator, 'Show more').waitFor({ state: 'detached' });
  await operator.getByLabel('Select all').check();
  await link(operator, 'Propose for 101 cases').click();
  await button(operator, 'Claim 101 cases').click();
  await fillProposal(operator);
  await expectAccessible(operator);
  await button(operator, 'Submit 101 proposals').click();
  await expectText(operator, '101 of 101 cases proposed');
  await operator.goto('about:blank');

  const reviewer = await countClicks(await browser.open('reviewer', '/'), () => clicks++);
  await reviewer.getByRole('link', { name: 'To review' }).click();
  await button(reviewer, 'Show more').click();
  await button(reviewer, 'Show more').waitFor({ state: 'detached' });
  await reviewer.getByLabel('Select all').check();
  await link(reviewer, 'Review 101 cases').click();
  await expectText(reviewer, 'The seven tasks, for 101 cases');
  await reviewer.getByLabel('Reason').fill('I read the evidence');
  const stale = ids[40];
  await confirmation(reviewer).check();
  await blog.call('operator', `/admin/cases/${stale}/identity`, { method: 'mail', reference: 'support/9' });
  await button(reviewer, 'Complete 101 cases').click();
  expect(await reviewer.getByText('cases completed').textContent()).toBe('100 of 101 cases completed');
  await expectText(
    reviewer.getByRole('row', { name: stale.slice(0, 8) }),
    'The case has changed since it was displayed',
  );

  await expectAccessible(reviewer);
  expect(clicks).toBeLessThanOrEqual(20);
  const open = await blog.control.query("SELECT id FROM control.erasure_case WHERE status <> 'completed'");
  expect(open).toEqual([{ id: stale }]);
  const [{ checksums }] = await blog.control.query(
    'SELECT count(DISTINCT manifest_checksum)::int AS checksums FROM control.proposal',
  );
  expect(checksums).toBe(101);
}, 600_000);
