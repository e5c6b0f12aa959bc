import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useLocation, useParams } from 'react-router';
import type { Handling, Proposal } from '../../api/schemas/handling.ts';
import { mismatch, selectionOf, sendInBatches } from '../api/bulk.ts';
import { ApiError } from '../api/client.ts';
import { shortId } from '../shared/format.ts';

// Each refresh clears a confirmation, so it must leave time to read.
const refreshMs = 60_000;

async function inspect(caseIds: readonly string[]): Promise<Handling[]> {
  const items = caseIds.map((id) => ({ id: id.toLowerCase() }));
  return (await sendInBatches<{ id: string }, Handling>('inspect', items, selectionOf)).map(
    ({ item, value, fault }) => {
      if (value?.case.id !== item.id) throw new ApiError(fault ?? mismatch);
      return value;
    },
  );
}

interface Selection {
  /** The one case in the path. Without it, the page is about those selected in the queue. */
  readonly caseId: string | undefined;
  readonly back: { to: string; label: string };
  readonly query: UseQueryResult<Handling[]>;
}

export function useHandlings(): Selection {
  const { caseId } = useParams();
  const selected = useLocation().state as { caseIds: string[] } | null;
  const caseIds = caseId ? [caseId] : (selected?.caseIds ?? []);
  // Nothing is kept between visits, so that nobody starts reading an old copy.
  const query = useQuery({
    queryKey: ['handling', caseIds],
    queryFn: () => inspect(caseIds),
    refetchInterval: refreshMs,
    gcTime: 0,
  });
  const back = caseId ? { to: `/case/${caseId}`, label: `Case ${shortId(caseId)}` } : { to: '/', label: 'Queue' };
  return { caseId, back, query };
}

export const pendingProposal = ({ proposals }: Handling): Proposal | undefined =>
  proposals.find(({ status }) => status === 'pending');
