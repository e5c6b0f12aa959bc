import type { Pool } from 'pg';
import { rethrowAsOutage } from './outage.ts';
import { rethrowAsRefusal } from './refusal.ts';

/** Calls a command in prisma/sql/commands. `caseRevision` is its `p_case_revision`, and undefined is its default. */
export type Call = <Result = void>(command: string, args?: Record<string, unknown>) => Promise<Result>;

function parameterName(name: string): string {
  return `p_${name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`;
}

export function commandsOn(pool: Pool): Call {
  return async <Result>(command: string, args: Record<string, unknown> = {}): Promise<Result> => {
    const given = Object.entries(args).filter(([, value]) => value !== undefined);
    const parameters = given.map(([name], index) => `${parameterName(name)} => $${index + 1}`);
    // pg would send a list as a PostgreSQL array, where the commands take JSON.
    const values = given.map(([, value]) => (Array.isArray(value) ? JSON.stringify(value) : value));
    const { rows } = await pool
      .query<{ result: Result }>(`SELECT control.${command}(${parameters.join(', ')}) AS result`, values)
      .catch(rethrowAsOutage)
      .catch(rethrowAsRefusal);
    return rows[0]!.result;
  };
}
