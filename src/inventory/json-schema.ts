import { z } from 'zod';
import { inventoryFormat } from './format.ts';

/** Where the package keeps the schema, for editors. */
export const schemaFile = 'schema/inventory.schema.json';

/** Draft 7 is the newest that editors' YAML support reads in full. */
export function inventorySchema(): object {
  return { title: 'Quietus inventory', ...z.toJSONSchema(inventoryFormat, { target: 'draft-7', io: 'input' }) };
}
