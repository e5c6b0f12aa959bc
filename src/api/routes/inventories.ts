import { actorIn } from '../../auth/authenticate.ts';
import {
  currentInventoryId,
  findFrozenInventoryId,
  listInventories,
  proposeInventory,
} from '../../cases/inventories.ts';
import type { App, Context } from '../context.ts';
import { idParams } from '../schemas/common.ts';
import { inventoryApproval, inventoryDetail, inventoryList, inventoryProposal } from '../schemas/inventories.ts';
import { staffNames } from '../views/common.ts';
import { inventoryDetailView, inventorySummaryView } from '../views/inventory.ts';

const tags = ['Inventories'];
const one = { tags, response: { 200: inventoryDetail } };

export function inventoryRoutes(app: App, context: Context): void {
  const { control, dispatcher } = context;

  app.get(
    '/admin/inventories',
    { schema: { tags, summary: 'List inventories', response: { 200: inventoryList } } },
    async () => {
      const [rows, currentId, names] = await Promise.all([
        listInventories(control),
        findFrozenInventoryId(control),
        staffNames(control),
      ]);
      return { inventories: rows.map((row) => inventorySummaryView(row, currentId, names)) };
    },
  );

  app.get(
    '/admin/inventories/current',
    { schema: { ...one, summary: 'Get the inventory that new cases use' } },
    async () => inventoryDetailView(control, await currentInventoryId(control)),
  );

  app.get(
    '/admin/inventories/:id',
    { schema: { ...one, summary: 'Get an inventory and its diff', params: idParams } },
    ({ params }) => inventoryDetailView(control, params.id),
  );

  app.post(
    '/admin/inventories',
    {
      bodyLimit: 2 * 1024 * 1024,
      schema: { ...one, summary: 'Check an inventory, and propose it', body: inventoryProposal },
    },
    async ({ principal, body }) =>
      inventoryDetailView(control, await proposeInventory(context, actorIn(principal, 'operate'), body.source)),
  );

  app.post(
    '/admin/inventories/:id/approve',
    {
      schema: {
        ...one,
        summary: 'Freeze an inventory that someone else proposed',
        params: idParams,
        body: inventoryApproval,
      },
    },
    async ({ principal, params, body }) => {
      dispatcher.wakeAll(
        await control.call('approve_inventory', { ...actorIn(principal), inventory: params.id, ...body }),
      );
      return inventoryDetailView(control, params.id);
    },
  );
}
