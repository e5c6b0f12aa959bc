import type { FastifyBaseLogger, FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { hasZodFastifySchemaValidationErrors } from 'fastify-type-provider-zod';
import { isControlOutage } from '../control/outage.ts';
import { Refusal } from '../control/refusal.ts';
import { Blocked } from '../erasure/blocked.ts';
import { refusalFor } from '../handling/fenced.ts';
import { InvalidInventory } from '../inventory/problem.ts';
import { problemOf } from './problem-of.ts';
import type { Problem } from './schemas/common.ts';

function refusalOf(error: FastifyError): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof Blocked) return refusalFor(error);
  if (isControlOutage(error)) return new Refusal('control_unavailable');
  if (error instanceof InvalidInventory) {
    return new Refusal('invalid_inventory', { detail: error.message, facts: { problems: error.problems } });
  }
  if (hasZodFastifySchemaValidationErrors(error)) {
    const faults = error.validation.slice(0, 10).map(({ instancePath, message }) => {
      return `${instancePath.slice(1).replaceAll('/', '.') || error.validationContext}: ${message?.slice(0, 200)}.`;
    });
    return new Refusal('invalid_request', { detail: faults.join(' ') });
  }
  const { statusCode = 500, code, message } = error;
  if (statusCode === 413) return new Refusal('body_too_large');
  if (statusCode === 429) return new Refusal('rate_limited');
  if (statusCode >= 500) return undefined;
  return new Refusal('invalid_request', { detail: code?.startsWith('FST_ERR_CTP') ? message : undefined });
}

/** Logs what is not the caller's fault. */
export function problemFor(error: FastifyError, log: FastifyBaseLogger): Problem {
  const problem = problemOf(refusalOf(error) ?? new Refusal('internal_error'));
  if (problem.status === 500) log.error({ err: error }, 'A request failed');
  return problem;
}

export function sendProblem(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const problem = problemFor(error, request.log);
  if (problem.status === 401) void reply.header('www-authenticate', 'Bearer');
  if (problem.status === 503) void reply.header('retry-after', 5);
  void reply.status(problem.status).type('application/problem+json').send(problem);
}
