import { writeFileSync } from 'node:fs';
import { inventorySchema, schemaFile } from '../src/inventory/json-schema.ts';
import { packagePath } from '../src/package-root.ts';

writeFileSync(packagePath(schemaFile), JSON.stringify(inventorySchema(), null, 2));
