import type { FastifyReply, FastifyRequest } from 'fastify';
import { requestSeconds } from '../operations/metrics.ts';

const caseRoute = /^\/v1\/erasures(\/:id|$)|\/cases(\/:(id|caseId)|$)/;

function caseIdOf({ routeOptions, params, body }: FastifyRequest): string | undefined {
  if (!caseRoute.test(routeOptions.url ?? '')) return undefined;
  const { caseId, id } = params as Record<string, string>;
  return caseId ?? id ?? (body as { id?: string } | undefined)?.id;
}

/** Logs and times an answer by its route's pattern, since a path may name a person. */
export async function observe(
  request: FastifyRequest,
  { statusCode: status, elapsedTime }: FastifyReply,
): Promise<void> {
  const labels = { method: request.method, route: request.routeOptions.url ?? 'none', status };
  requestSeconds.observe(labels, elapsedTime / 1000);
  // An ID that names no case may be a subject's key, sent by mistake.
  const caseId = status < 300 ? caseIdOf(request) : undefined;
  request.log.info({ ...labels, caseId, ms: Math.round(elapsedTime) }, 'Answered');
}
