import { focusManager, MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { faultOf } from './client.ts';

const meKey = ['/admin/me'];
export const ledgerKey = ['/admin/ledger'] as const;

/** A refusal of authority means that what the page believes about its user is out of date. */
function recheckUser(error: Error): void {
  if (['unauthenticated', 'not_permitted'].includes(faultOf(error).code)) {
    void queryClient.invalidateQueries({ queryKey: meKey });
  }
}

/** A command of any kind may change any page, and so may the refusal of one. */
function refreshAll(): Promise<void> {
  // That answer waits on every store, and one that is down must not hold up each button.
  void queryClient.invalidateQueries({ queryKey: ledgerKey });
  return queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== ledgerKey[0] });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (queryKey[0] !== meKey[0]) recheckUser(error);
    },
  }),
  mutationCache: new MutationCache({
    onSettled: (_answer, _error, _input, _result, { meta }) => meta?.['isLocal'] ?? refreshAll(),
  }),
  defaultOptions: {
    queries: { retry: false, refetchInterval: 15_000, networkMode: 'always' },
    // A command made while offline must fail now, and not fire later.
    mutations: { networkMode: 'always' },
  },
});

// By default only a change of tab counts, but people also come back from another window.
focusManager.setEventListener((onFocus) => {
  const listening = new AbortController();
  for (const type of ['focus', 'visibilitychange']) addEventListener(type, () => onFocus(), listening);
  return () => listening.abort();
});
