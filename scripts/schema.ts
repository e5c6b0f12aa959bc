// Writes the inventory's JSON Schema from its format. With --check it fails when the file differs.
import { inventorySchema, schemaFile } from '../src/inventory/json-schema.ts';
import { writeGenerated } from './generated.ts';

writeGenerated(schemaFile, `${JSON.stringify(inventorySchema(), null, 2)}\n`, 'schema');
