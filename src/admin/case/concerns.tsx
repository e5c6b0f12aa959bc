import type { ReactNode } from 'react';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { Listing } from '../shared/facts.tsx';

export type Concern = CaseDetail['blockers'][number]['concerns'][number];
type Decision = Concern['decisions'][number];

const decisions: Record<Concern['kind'], Partial<Record<Decision, string>>> = {
  value: {
    confirm: "Confirm: it is the subject's, so erase what it matches",
    exclude: 'Exclude: leave what it matches alone',
  },
  subject: { confirm: 'Confirm: it is the same person, so erase the account', exclude: 'Exclude: it is someone else' },
  object: { confirm: 'Confirm: there is evidence that it is gone' },
  identifier: { exclude: 'Exclude: its rows will be accounted for in the proposal' },
};

export const decisionText = (kind: Concern['kind'], decision: Decision): string =>
  decisions[kind][decision] ?? decision;

export function concernText({ identifier, value, store, key }: Concern): string {
  return (
    [identifier, value, store, key].filter((part) => part !== undefined).join(': ') ||
    'The account that has this key now'
  );
}

export function ConcernList({ concerns }: { concerns: Concern[] }): ReactNode {
  return concerns.length > 0 && <Listing label="Concerns">{concerns.map(concernText).join('\n')}</Listing>;
}
