import { forgetTransient, type Count } from '../../stores/postgres/journal.ts';
import { countsOfExecution } from '../receipt.ts';
import type { Job, Terms } from './job.ts';

/** Pages that last as long as one job. Enough where bytes and children go before their rows, as they nearly always do. */
export function scratchMemory(): Terms['memory'] {
  const topics = new Map<string, Set<string>>();
  return {
    async *pages(topic) {
      yield* new Set(topics.get(topic));
    },
    async addPage(topic, page) {
      topics.getOrInsert(topic, new Set()).add(page);
    },
  };
}

/** Takes a sweep's or a replay's counts out of the journals. */
export async function closeTransient(job: Job): Promise<Count[]> {
  const { session, terms } = job;
  const counts = await countsOfExecution(session, terms.executionId);
  for (const connection of session.connections.values())
    await job.withJournals(() => forgetTransient(connection, terms.executionId));
  return counts;
}
