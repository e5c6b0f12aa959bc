import { createPostgresControlClient } from '@prisma/orm-postgres/control';
import { Client, escapeIdentifier, escapeLiteral } from 'pg';
import contractJson from '../../prisma/contract.json' with { type: 'json' };
import { packagePath } from '../package-root.ts';
import { asOwner } from './owner.ts';

const serviceGroup = 'quietus_service';

/** Does nothing when the condition holds, so an owner without CREATEROLE can use roles that were made for it. */
async function unless(client: Client, condition: string, statement: string): Promise<void> {
  const holds = async (): Promise<boolean> => (await client.query(`SELECT WHERE ${condition}`)).rowCount === 1;
  if (await holds()) return;
  await client.query(statement).catch(async (error: Error) => {
    // Roles belong to the whole server, where another database's migration may have come first.
    if (!(await holds())) throw new Error(`Cannot set up the service role: ${error.message}.`);
  });
}

async function createRoles(client: Client, databaseUrl: string): Promise<void> {
  const { user = '', password } = new Client(databaseUrl);
  if (user === client.user)
    throw new Error('DATABASE_URL must name a role other than the owner, who can pass the guards.');
  const [role, name] = [escapeIdentifier(user), escapeLiteral(user)];
  const login = password ? `LOGIN PASSWORD ${escapeLiteral(password)}` : 'LOGIN';
  await unless(client, `to_regrole('${serviceGroup}') IS NOT NULL`, `CREATE ROLE ${serviceGroup}`);
  await unless(client, `EXISTS (SELECT FROM pg_roles WHERE rolname = ${name})`, `CREATE ROLE ${role} ${login}`);
  await unless(client, `pg_has_role(${name}, '${serviceGroup}', 'MEMBER')`, `GRANT ${serviceGroup} TO ${role}`);
}

async function applyMigrations(ownerUrl: string): Promise<void> {
  const prisma = createPostgresControlClient();
  try {
    await prisma.connect(ownerUrl);
    const result = await prisma.migrate({
      contract: contractJson,
      migrationsDir: packagePath('prisma/migrations'),
      invocation: { cwd: packagePath('.'), configPath: undefined, dbGiven: true },
    });
    if (!result.ok)
      throw new Error(`The control database could not be migrated: ${result.failure.why ?? result.failure.code}`);
  } finally {
    await prisma.close();
  }
}

/** Brings the control database up to date, and sets up the role that `databaseUrl` names as the service role. */
export function migrate({ ownerUrl, databaseUrl }: { ownerUrl: string; databaseUrl: string }): Promise<void> {
  return asOwner(ownerUrl, async (client) => {
    await client.query("SELECT pg_advisory_lock(hashtext('quietus.migrate'))");
    await createRoles(client, databaseUrl);
    await applyMigrations(ownerUrl);
    await client.query(`
      REVOKE TEMP, CREATE ON DATABASE ${escapeIdentifier(client.database ?? '')} FROM PUBLIC;
      REVOKE CREATE ON SCHEMA public FROM PUBLIC;
      GRANT USAGE ON SCHEMA prisma TO ${serviceGroup};
      GRANT SELECT ON prisma.signatures TO ${serviceGroup}`);
  });
}
