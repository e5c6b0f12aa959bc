import { useSearchParams } from 'react-router';
import type { CaseQuery } from '../../api/schemas/cases.ts';
import { statusTones } from '../shared/tag.tsx';

export type View = NonNullable<CaseQuery['view']>;

export const views: Record<View, { label: string; whenEmpty: string }> = {
  open: { label: 'Open', whenEmpty: 'No case is open' },
  mine: { label: 'Mine', whenEmpty: 'You have claimed no open case' },
  to_approve: { label: 'To approve', whenEmpty: 'No plan awaits approval' },
  to_propose: { label: 'To propose', whenEmpty: 'No case awaits a proposal' },
  to_review: { label: 'To review', whenEmpty: 'No proposal awaits review' },
  blocked: { label: 'Blocked', whenEmpty: 'No case is blocked' },
  overdue: { label: 'Overdue', whenEmpty: 'No case is overdue' },
  all: { label: 'All', whenEmpty: 'There are no cases yet' },
};

export interface Filters {
  readonly view: View;
  readonly status: string;
  readonly search: string;
}

export function queryOf(filters: Filters): URLSearchParams {
  return new URLSearchParams(Object.entries<string>({ ...filters }).filter(([, value]) => value));
}

/** The filters live in the URL, so that they can be bookmarked and the back button works. */
export function useFilters(): [Filters, (changes: Partial<Filters>) => void] {
  const [params, setParams] = useSearchParams();
  const known = (name: string, choices: object): string | undefined =>
    Object.keys(choices).find((choice) => choice === params.get(name));
  const filters = {
    view: (known('view', views) ?? 'open') as View,
    status: known('status', statusTones) ?? '',
    search: params.get('search')?.trim() ?? '',
  };
  return [filters, (changes) => setParams(queryOf({ ...filters, ...changes }))];
}
