import { expect, test } from '@jest/globals';
import { describeInventory, descriptionText } from '../../src/inventory/describe.ts';
import { parseInventory, readInventory } from '../../src/inventory/parse.ts';
import { packagePath } from '../../src/package-root.ts';

test("the community's text gives each retention its reason and its limit", async () => {
  const text = descriptionText(
    describeInventory(await readInventory(packagePath('examples/community/inventory.yaml'))),
  );
  for (const line of [
    'Kept: duplicate signal hashes. Reason: Needed to notice the same photo being sent twice. They are deleted at most 90 days after they were created.',
    'Kept: moderation cases. Reason: Moderators stay accountable for what they decided. No fixed end date applies to all of them.',
    'Deleted at most 7 days after they expire: sessions.',
    'Deleted at most 24 hours after they were first received: evidence copies.',
    'Photos and sign-in settings that the app keeps on your phone.',
  ]) {
    expect(text).toContain(`\n- ${line}\n`);
  }
  expect(text).toContain('for 35 days after the erasure');
});

test('the text promises no more than the rules do', () => {
  const inventory = parseInventory(`version: 1
stores: { pay: { type: http, env: PAY_URL } }
subject: { table: users, key: id }
scopes:
  shop_orders:
    rules:
      - { table: plans, match: { user_id: subject }, action: block, basis: Cancel your plan first }
      - table: shop.OrderDrafts
        match: { user_id: subject }
        where: not shared
        action: delete
        objects: [{ store: pay, key: "{id}" }]
        children: [{ table: lines, match: { order_id: parent.id }, action: unlink }]
      - { table: invoices, match: { user_id: subject }, action: retain, basis: Tax law, set: { phone: null } }
retention:
  - { table: invoices, after: issued_on, maxAge: 10 years, where: paid }
  - { table: invoices, after: due_date, maxAge: 1 year, set: { note: null } }
`);
  const [scope, delays, limits, record] = describeInventory(inventory);
  expect(scope).toEqual({
    heading: 'Shop orders',
    items: [
      'Deleted: some order drafts.',
      'Kept, without the link to you: some lines.',
      'Kept: invoices (we clear or replace: phone). Reason: Tax law. No fixed end date applies to all of them.',
      'We ask the other services that hold them to delete: copies of some order drafts.',
    ],
  });
  expect(delays.items[0]).toBe('It waits while you still have: plans. Cancel your plan first.');
  expect(limits.items).toEqual([
    'Deleted at most 10 years after they were issued: some invoices.',
    'Cleared in part at most 1 year after their due date: invoices (we clear or replace: note).',
  ]);
  expect(record.items.join()).not.toContain('addresses');
});
