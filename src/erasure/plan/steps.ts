import type { Step } from '../run.ts';
import type { Operation } from './operations.ts';
import type { Unit } from './plan.ts';

const maxSummaryLength = 150;

export function describe({ kind, rule }: Operation): string {
  return kind === 'purge' ? `purge objects of ${rule.table.label}` : `${rule.action} ${rule.table.label}`;
}

/** Joins neighbouring units of one scope. `isSmall` says whether a unit has little to do. */
export function stepsOf(units: readonly Unit[], isSmall: (unit: Unit) => boolean): Step[] {
  const runs: Unit[][] = [];
  for (const unit of units) {
    const last = runs.at(-1);
    if (last?.[0]?.operations[0].rule.scope === unit.operations[0].rule.scope) last.push(unit);
    else runs.push([unit]);
  }
  return runs.map((run) => {
    const operations = run.flatMap((unit) => unit.operations);
    const summary = [...new Set(operations.map(describe))].join(', ');
    return {
      scope: operations[0]!.rule.scope,
      summary: summary.length > maxSummaryLength ? `${summary.slice(0, maxSummaryLength - 1)}…` : summary,
      operations: operations.map(({ id }) => id),
      small: run.every(isSmall),
    };
  });
}
