import { DatabaseError } from 'pg';
import { outageStates } from '../stores/postgres/connection.ts';

class ControlUnavailable extends Error {
  override readonly name = 'ControlUnavailable';
}

/** For the errors of `pg`: whatever is not the server's verdict on the statement means that it could not be asked. */
export function rethrowAsOutage(error: unknown): never {
  if (error instanceof DatabaseError && !outageStates.test(error.code ?? '')) throw error;
  throw new ControlUnavailable('The control database does not answer.', { cause: error });
}

/** Whether a command, or a read or a transaction of Prisma's, failed because the control database was away. */
export function isControlOutage(error: unknown): boolean {
  if (error instanceof ControlUnavailable) return true;
  if (!(error instanceof Error)) return false;
  return ('kind' in error && error.kind === 'sql_connection') || isControlOutage(error.cause);
}
