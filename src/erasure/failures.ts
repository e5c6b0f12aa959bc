import { ObjectsUncertain, StoreUnavailable } from '../stores/errors.ts';
import { SqlFailure } from '../stores/postgres/connection.ts';
import { Blocked, type Blocker } from './blocked.ts';

/** A lock that was not granted in time, a deadlock, or a statement that ran too long. */
export const contention = /^(55P03|40...|57014)$/;

const maxConcerns = 100;

export function outageBlocker(error: StoreUnavailable): Blocker {
  return { code: 'store_unavailable', message: `${error.message} Quietus keeps trying.` };
}

function sqlBlocker(error: SqlFailure, doing: string): Blocker {
  if (contention.test(error.code)) {
    return {
      code: 'store_unavailable',
      message: `Another transaction is in the way of ${doing} (${error.message}). Quietus keeps trying.`,
    };
  }
  if (/^(42|0A|3F)/.test(error.code)) {
    return {
      code: 'inventory_drift',
      message: `The schema or the grants do not allow ${doing} (${error.message}). Run \`quietus check\`.`,
    };
  }
  const remedy = 'Mend the rows that it concerns, or freeze an inventory that allows for them, and resume.';
  return { code: 'constraint_violation', message: `The database refused ${doing} (${error.message}). ${remedy}` };
}

/** What a store did, as a blocker. Any other error stays what it is. */
export function explained(error: unknown, doing: string): unknown {
  if (error instanceof StoreUnavailable) return new Blocked(outageBlocker(error));
  if (error instanceof SqlFailure) return new Blocked(sqlBlocker(error, doing));
  if (!(error instanceof ObjectsUncertain)) return error;
  return new Blocked({
    code: 'object_uncertain',
    message: `${error.message} Remove the cause and resume, or have two people record that they are gone.`,
    concerns: [...new Set(error.keys)]
      .slice(0, maxConcerns)
      .map((key) => ({ kind: 'object', store: error.store, key })),
  });
}
