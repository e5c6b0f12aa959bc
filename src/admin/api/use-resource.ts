import { useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query';
import { get } from './client.ts';

/** The answer to a GET, kept fresh. Its path is its key, so an answer can only ever show under the path that asked. */
export function useResource<Answer>(
  path: string,
  options?: Pick<UseQueryOptions<Answer>, 'refetchInterval'>,
): UseQueryResult<Answer> {
  return useQuery({ queryKey: [path], queryFn: () => get<Answer>(path), ...options });
}
