import { inventorySchema } from '../inventory/json-schema.ts';

export async function schema(): Promise<void> {
  console.log(JSON.stringify(inventorySchema(), null, 2));
}
