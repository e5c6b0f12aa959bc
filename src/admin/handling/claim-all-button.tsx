import type { ButtonProps } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CaseSummary } from '../../api/schemas/cases.ts';
import { selectionOf, sendInBatches } from '../api/bulk.ts';
import { ApiError } from '../api/client.ts';
import { CommandButton } from '../shared/command-button.tsx';
import { count } from '../shared/format.ts';

async function claim(cases: CaseSummary[]): Promise<void> {
  const faults = (await sendInBatches('claim', cases, selectionOf)).flatMap(({ fault }) => fault ?? []);
  const [first] = faults;
  if (first) throw new ApiError({ ...first, detail: `${count(faults.length, 'case')} not claimed. ${first.detail}` });
}

/** Claims those of the cases that nobody has. */
export function ClaimAllButton({ cases, ...look }: ButtonProps & { cases: CaseSummary[] }): ReactNode {
  const unclaimed = cases.filter(({ assignee, closedAt }) => !assignee && !closedAt);
  return (
    unclaimed.length > 0 && (
      <CommandButton {...look} run={() => claim(unclaimed)}>
        Claim {count(unclaimed.length, 'case')}
      </CommandButton>
    )
  );
}
