import { globSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { seedCommunity } from '../../examples/community/seed.ts';
import { everyRow } from '../../scripts/harness/community.ts';
import { packagePath } from '../../src/package-root.ts';
import { createDatabase } from './postgres.ts';
import { temporaryFolder } from './run.ts';

/** A seeded community in a database and a folder of its own. */
export async function createCommunity({ accounts = 12, seed = 1 } = {}) {
  const database = await createDatabase();
  const mediaDir = temporaryFolder();
  const { url: databaseUrl, superuserUrl } = database;
  const { demoSubject } = await seedCommunity({ databaseUrl, superuserUrl, mediaDir, accounts, seed });
  return {
    database,
    mediaDir,
    demoSubject,
    inventoryPath: packagePath('examples/community/inventory.yaml'),
    env: { APP_DATABASE_URL: databaseUrl, MEDIA_URL: pathToFileURL(mediaDir).href },
    files: () =>
      globSync('**', { cwd: mediaDir, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => relative(mediaDir, join(entry.parentPath, entry.name)))
        .toSorted(),
    rows: (): Promise<Record<string, any[]>> => everyRow(databaseUrl),
  };
}

export { wrongTallies } from '../../scripts/harness/community.ts';
