import { pino, type DestinationStream, type Logger } from 'pino';

export type { Logger };

/** A database's error may quote a row, so only its code and the names in it are kept. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error === undefined ? undefined : { type: typeof error };
  const { code, sqlState, severity, table, column, constraint } = error as unknown as Record<string, unknown>;
  const mayQuote = severity !== undefined || sqlState !== undefined || error instanceof SyntaxError;
  const frames = error.stack?.split('\n').filter((line) => line.startsWith('    at '));
  const message = mayQuote ? undefined : error.message;
  return { type: error.name, code: sqlState ?? code, message, table, column, constraint, stack: frames?.join('\n') };
}

/** JSON lines. A request is logged by its route's pattern, since its path and query may name a person. */
export function createLogger(level: string, destination: DestinationStream = process.stdout): Logger {
  return pino({ level, serializers: { err: describeError, req: () => undefined } }, destination);
}
