import { Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CaseSummary } from '../../api/schemas/cases.ts';
import { ClaimAllButton } from '../handling/claim-all-button.tsx';
import { count } from '../shared/format.ts';
import { useStaff } from '../shell/staff.ts';

function OpenMany({ to, verb, cases }: { to: string; verb: string; cases: CaseSummary[] }): ReactNode {
  const label = `${verb} ${count(cases.length, 'case')}`;
  if (cases.length === 0) return <Button disabled>{label}</Button>;
  // In the history entry, which survives a refresh. Hundreds of IDs would not fit in a URL.
  return (
    <Button component={Link} to={to} state={{ caseIds: cases.map(({ id }) => id) }}>
      {label}
    </Button>
  );
}

export function SelectionBar({ cases, onClear }: { cases: CaseSummary[]; onClear: () => void }): ReactNode {
  const { can } = useStaff();
  if (cases.length === 0) return null;
  const { fresh, proposed = [] } = Object.groupBy(
    cases.filter(({ status }) => status === 'awaiting_review'),
    ({ proposalId }) => (proposalId ? 'proposed' : 'fresh'),
  );
  // A pending proposal is replaced only when nothing else can have been meant.
  const verb = !fresh && proposed.length > 0 ? 'Propose again for' : 'Propose for';
  return (
    <Group className="panel selection-bar" role="group" aria-label="Selected cases" gap="xs" py="xs">
      <Text fw={600}>{count(cases.length, 'case')} selected</Text>
      <Button variant="subtle" color="gray" mr="auto" onClick={onClear}>
        Clear
      </Button>
      {can('operate') && <ClaimAllButton cases={cases} variant="default" />}
      {can('operate') && <OpenMany to="/many/propose" verb={verb} cases={fresh ?? proposed} />}
      {can('review') && (
        <OpenMany to="/many/review" verb="Review" cases={cases.filter(({ proposalId }) => proposalId)} />
      )}
    </Group>
  );
}
