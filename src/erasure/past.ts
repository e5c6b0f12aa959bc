import { scopeRules, type Declared } from '../inventory/declared.ts';
import type { Table } from '../stores/postgres/catalog.ts';
import { readCounts } from '../stores/postgres/journal.ts';
import type { EarlierExecution, Run } from './run.ts';
import type { Session } from './session.ts';

export interface Footprint extends EarlierExecution {
  /** Its rules on the tables in which it changed rows. */
  readonly touched: readonly Declared[];
}

/** What has already been done to a subject, which limits what the stores can still tell. */
export interface Past {
  readonly earlier: readonly Footprint[];
  /** By those executions, and by the present one so far. */
  readonly changedTables: readonly Table[];
  readonly rulings: Run['rulings'];
}

export const noPast: Past = { earlier: [], changedTables: [], rulings: [] };

export const tableOf = ({ plan }: Session, { store, table }: Pick<Declared, 'store' | 'table'>): Table | undefined =>
  plan.model.catalogs.get(store)?.byName.get(table);

async function footprintOf(session: Session, execution: EarlierExecution): Promise<Footprint> {
  const touched: Declared[] = [];
  for (const [store, connection] of session.connections) {
    const rules = scopeRules(execution.inventory).filter(
      (rule) => rule.store === store && (rule.entry.action !== 'retain' || rule.entry.set),
    );
    const counts = await readCounts(connection, execution.executionId);
    // A replay leaves no counts.
    const isUnknown = execution.isVerified && counts.length === 0;
    const counted = new Set(
      counts.flatMap(({ rule, measure, count }) => (measure === 'rows' && count > 0 ? rule : [])),
    );
    // A row that several rules changed is counted under one of them.
    const tables = new Set(rules.flatMap(({ id, table }) => (isUnknown || counted.has(id) ? table : [])));
    touched.push(...rules.filter(({ table }) => tables.has(table)));
  }
  return { ...execution, touched };
}

export async function pastOf(session: Session, run: Run): Promise<Past> {
  const { inventory, executionId, rulings } = run;
  const earlier: Footprint[] = [];
  for (const execution of run.earlier) earlier.push(await footprintOf(session, execution));
  const hasBlockRules = session.plan.rules.some(({ action }) => action === 'block');
  const present = hasBlockRules ? [await footprintOf(session, { inventory, executionId, isVerified: false })] : [];
  const changedTables = [...earlier, ...present]
    .flatMap(({ touched }) => touched)
    .flatMap(({ store, table, entry }) =>
      [table, ...(entry.recompute ?? []).map((derived) => derived.table)].flatMap(
        (name) => tableOf(session, { store, table: name }) ?? [],
      ),
    );
  return { earlier, changedTables, rulings };
}
