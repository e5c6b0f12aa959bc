import { checkIndexes } from '../inventory/checks/indexes.ts';
import { locate, type Finding, type Problem } from '../inventory/problem.ts';
import { StoreUnavailable } from '../stores/errors.ts';
import type { Connection } from '../stores/postgres/connection.ts';
import { journalTables } from '../stores/postgres/journal.ts';
import { parameter, sql } from '../stores/postgres/sql.ts';
import { inSession, type Premises, type Session } from './session.ts';

async function checkJournal(connection: Connection, role: string): Promise<Finding[]> {
  const state = await connection.value<'missing' | 'closed' | null>(sql`
    with journal as (select c.oid from pg_class c where relnamespace = to_regnamespace('quietus') and relname = any (${parameter(journalTables, 'name[]')}))
    select case
      when to_regnamespace('quietus') is null then case when not has_database_privilege(current_database(), 'create') then 'missing' end
      when not has_schema_privilege('quietus', 'usage') or (not exists (table journal) and not has_schema_privilege('quietus', 'create'))
        or exists (select from journal, unnest(array['select', 'insert', 'update', 'delete']) p where not has_table_privilege(oid, p)) then 'closed'
    end`);
  if (!state) return [];
  const remedy =
    state === 'missing'
      ? `CREATE SCHEMA quietus AUTHORIZATION ${role};`
      : `GRANT USAGE, CREATE ON SCHEMA quietus TO ${role}; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA quietus TO ${role};`;
  const message = `The role ${role} cannot keep Quietus's journal in the store ${connection.store}.`;
  return [{ path: ['stores', connection.store], weight: 'harm', message, remedy }];
}

async function outagesOf({ inventory, stores, outages }: Session): Promise<StoreUnavailable[]> {
  const found = [...outages.values()];
  for (const [name, { type }] of Object.entries(inventory.stores)) {
    try {
      if (type !== 'postgres') await stores.objects(inventory, name).ping();
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) throw error;
      found.push(error);
    }
  }
  return found;
}

function checkSubjectKey({ plan: { model } }: Session): Finding[] {
  const { subject } = model;
  if (!subject || subject.witness.length > 0 || subject.key.base.name === 'uuid') return [];
  const message = `A key of ${subject.table.label} could be given out again after a restore, and replay would have to ask about each subject.`;
  return [{ path: ['subject'], weight: 'advice', message, remedy: 'Add a `witness`, such as [created_at].' }];
}

/** Holds the inventory against its stores, and changes nothing. */
export function checkInventory(premises: Premises): Promise<Problem[]> {
  return inSession(premises, async (session) => {
    const { inventory, plan, connections } = session;
    const findings = [...session.findings, ...checkIndexes(plan.model), ...checkSubjectKey(session)];
    for (const [store, connection] of connections)
      findings.push(...(await checkJournal(connection, plan.model.catalogs.get(store)!.role)));
    for (const { store, message } of await outagesOf(session)) {
      findings.push({
        path: ['stores', store],
        weight: 'harm',
        message,
        remedy: `Check ${inventory.stores[store]!.env}.`,
      });
    }
    // What is ignored may be in the store that did not answer.
    return locate(
      session.outages.size > 0 ? findings.filter(({ path }) => path[0] !== 'ignore') : findings,
      inventory.lineOf,
    );
  });
}
