import { AxeBuilder } from '@axe-core/playwright';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { chromium, type Browser, type Locator, type Page } from 'playwright-core';
import type { DemoStaffId } from '../../src/dev/demo-staff.ts';
import { programFromSetting, programsOnPath } from '../../src/dev/programs/find.ts';

function chromiumPath() {
  const path = programFromSetting('QUIETUS_CHROMIUM_BIN') ?? programsOnPath('chromium')[0];
  if (!path) throw new Error('Put chromium on PATH, or set QUIETUS_CHROMIUM_BIN to Chromium or Chrome.');
  return path;
}

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole('link', { name, exact: true });
export const confirmation = (page: Page) => page.getByRole('checkbox', { name: /^I have/ });

export async function expectText(within: Page | Locator, text: string | RegExp) {
  await within.getByText(text).filter({ visible: true }).first().waitFor();
}

/** A headless window never loses the focus, so it is told that it has regained it. */
export const refocus = (page: Page) => page.evaluate("dispatchEvent(new Event('focus'))");

/** Opens a command's dialog, fills it in by label, and submits it. */
export async function fillDialog(page: Page, opener: string, fields: Record<string, string> = {}) {
  await button(page, opener).first().click();
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.locator('[type=submit]').click();
  await dialog.waitFor({ state: 'hidden' });
}

/** States the seven tasks on the proposal page, from one evidence file. */
export async function fillProposal(page: Page, { text = 'tickets/7', evidence = 'The evidence' } = {}) {
  const first = page.getByRole('region', { name: 'Financial history' });
  await first.getByLabel('Evidence reference').fill(text);
  await first
    .locator('[type=file]')
    .setInputFiles({ name: 'e.txt', mimeType: 'text/plain', buffer: Buffer.from(evidence) });
  await first.locator('input:valid[pattern]').waitFor();
  await first.getByLabel('Documented erasure').check();
  await button(page, 'Use this evidence and outcome for all seven').click();
  for (const field of await page.getByLabel(/System scope|Policy reference/).all()) await field.fill(text);
  await page.getByLabel('Reason').fill(text);
}

/** Checks every rule of axe in the light theme, and contrast in the dark one. */
export async function expectAccessible(page: Page) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.getByLabel('Loading').first().waitFor({ state: 'detached' });
  const axe = () => new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
  const { violations } = await axe().analyze();
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.locator('[data-mantine-color-scheme=dark]').waitFor();
  violations.push(...(await axe().withRules('color-contrast').analyze()).violations);
  await page.emulateMedia({ colorScheme: 'light' });
  await page.locator('[data-mantine-color-scheme=light]').waitFor();
  const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    grave.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`)),
  ).toEqual([]);
}

/** One Chromium for all the tests of a file. A test fails if a page throws, or breaks its content security policy. */
export function useBrowser(stack: { url: string }) {
  let browser: Browser;
  const faults: string[] = [];
  const sessions = new Map<string, Page>();
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: chromiumPath() })));
  afterEach(async () => {
    for (const page of sessions.values()) await page.unrouteAll({ behavior: 'ignoreErrors' });
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  /** A tab in a profile of its own. */
  async function stranger() {
    const page = await (await browser.newContext({ reducedMotion: 'reduce' })).newPage();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
    return page;
  }

  /** That staff member's tab, at a page of the admin UI. It signs in through the provider on first use. */
  async function open(staff: DemoStaffId, path: string) {
    if (sessions.has(staff)) {
      await sessions.get(staff)!.goto(`${stack.url}/admin${path}`);
    } else {
      const page = await stranger();
      await page.goto(`${stack.url}/admin/auth/sign-in?returnTo=${encodeURIComponent(`/admin${path}`)}`);
      await signInAtProvider(page, staff);
      await button(page, 'Sign out').waitFor();
      sessions.set(staff, page);
    }
    return sessions.get(staff)!;
  }

  return { stranger, open };
}

export async function signInAtProvider(page: Page, staff: DemoStaffId, { secondFactor = true } = {}) {
  await page.locator(`[value=${staff}]`).check();
  await page.getByLabel('Use a second factor').setChecked(secondFactor);
  await button(page, 'Sign in').click();
}
