import type { ReactNode } from 'react';
import type { Handling } from '../../api/schemas/handling.ts';
import { Notice } from '../shared/notice.tsx';

export type Verdict = Handling['eligibility']['propose'];

/** Why one case cannot take a step. The weightiest reason comes first, and the others often follow from it. */
export function Obstacle({
  title,
  verdict,
  action,
}: {
  title: string;
  verdict: Verdict;
  action?: ReactNode;
}): ReactNode {
  const [reason] = verdict.reasons;
  return (
    reason && (
      <Notice tone="warn" title={title} action={action}>
        {reason.message} {reason.remedy}
      </Notice>
    )
  );
}
