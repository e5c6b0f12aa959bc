import { migrate } from '../../src/control/migrate.ts';
import { createDatabase, createRole, query, superuserUrl } from './postgres.ts';

/** A migrated control database. `query` runs as its owner, and `serviceUrl` connects as a service role of its own. */
export async function createControlDatabase() {
  const [database, service] = await Promise.all([createDatabase(), createRole()]);
  const serviceUrl = service.urlOf(database.name);
  await query(superuserUrl(), `ALTER ROLE ${database.owner} CREATEROLE`);
  await migrate({ ownerUrl: database.url, databaseUrl: serviceUrl });
  return { ...database, ownerUrl: database.url, serviceUrl, serviceRole: service.name };
}
