import { checkCoverage } from '../inventory/checks/coverage.ts';
import { checkPrivileges } from '../inventory/checks/privileges.ts';
import { checkReferences } from '../inventory/checks/references.ts';
import { checkValues } from '../inventory/checks/values.ts';
import type { Inventory } from '../inventory/format.ts';
import { locate, type Finding } from '../inventory/problem.ts';
import { resolve } from '../inventory/resolve.ts';
import type { Catalog } from '../stores/postgres/catalog.ts';
import type { Connection } from '../stores/postgres/connection.ts';
import { readCatalog } from '../stores/postgres/read-catalog.ts';
import type { Blocker } from './blocked.ts';
import { lockingRules } from './plan/effects.ts';
import { planOf, type Plan } from './plan/plan.ts';
import { trySql } from './trials.ts';

/** An inventory held against its stores: the plans, and what is wrong. */
export interface Survey {
  readonly plan: Plan;
  readonly retentionPlan: Plan;
  readonly findings: readonly Finding[];
}

const maxProblemsInBlocker = 10;

export async function survey(inventory: Inventory, connections: ReadonlyMap<string, Connection>): Promise<Survey> {
  const catalogs = new Map<string, Catalog>();
  for (const [store, connection] of connections) catalogs.set(store, await readCatalog(connection));
  const { model, findings: unresolved } = resolve(inventory, catalogs);
  const [plan, retentionPlan] = [planOf(model, model.rules), planOf(model, model.retention)];
  const privileges = checkPrivileges(model, new Set([...lockingRules(plan), ...lockingRules(retentionPlan)]));
  const findings = [
    ...unresolved,
    ...checkCoverage(inventory, model),
    ...checkReferences(inventory, model),
    ...checkValues(model),
    ...privileges,
    ...(await trySql(model, (store) => connections.get(store)!, privileges.length > 0)),
  ];
  return { plan, retentionPlan, findings };
}

export const isAboutRetention = ({ path }: Finding): boolean => path[0] === 'retention';

/** What stops a case before any write. A fault in a retention rule is no danger to it, and only keeps it from closing. */
export const harmsOf = ({ findings }: Survey): Finding[] =>
  findings.filter((finding) => finding.weight === 'harm' && !isAboutRetention(finding));

export const faultsOf = ({ findings }: Survey): Finding[] => findings.filter(({ weight }) => weight !== 'advice');

export function drift(inventory: Inventory, findings: readonly Finding[]): Blocker[] {
  const problems = locate(findings, inventory.lineOf).map(
    ({ line, message, remedy }) => `Line ${line}: ${message} ${remedy}`,
  );
  if (problems.length === 0) return [];
  const more = problems.length > maxProblemsInBlocker ? ['Run `quietus check` for the rest.'] : [];
  const lines = ['The inventory does not fit the schema.', ...problems.slice(0, maxProblemsInBlocker), ...more];
  return [{ code: 'inventory_drift', message: lines.join('\n') }];
}
