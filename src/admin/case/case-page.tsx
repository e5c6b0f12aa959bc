import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { useResource } from '../api/use-resource.ts';
import { HoldsTable } from '../holds/holds-table.tsx';
import { shortId } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Page, Panel } from '../shared/page.tsx';
import { StatusTag } from '../shared/tag.tsx';
import { TimeLeft } from '../shared/time-left.tsx';
import { Blockers } from './blockers.tsx';
import { CaseActions } from './case-actions.tsx';
import { CaseFacts } from './case-facts.tsx';
import { IdentityPanel } from './identity-panel.tsx';
import { NextStep } from './next-step.tsx';
import { PlanPanel } from './plan-panel.tsx';
import { ReportPanel } from './report-panel.tsx';
import { Rulings } from './rulings.tsx';
import { Timeline } from './timeline.tsx';

function Sections({ of }: { of: CaseDetail }): ReactNode {
  return (
    <>
      <NextStep of={of} />
      <div className="columns">
        <Stack>
          <Blockers of={of} />
          {of.holds.length > 0 && (
            <Panel title="Holds">
              <HoldsTable holds={of.holds} />
            </Panel>
          )}
          <Rulings of={of} />
          <IdentityPanel of={of} />
          <PlanPanel of={of} />
          {of.execution && of.stage !== 'cancelled' && <ReportPanel of={of} />}
        </Stack>
        <Stack>
          <CaseFacts of={of} />
          <Timeline events={of.events} />
        </Stack>
      </div>
    </>
  );
}

export function CasePage(): ReactNode {
  const { caseId = '' } = useParams();
  const query = useResource<CaseDetail>(`/admin/cases/${encodeURIComponent(caseId)}`, {
    refetchInterval: ({ state }) => (state.data?.status === 'erasing' ? 1000 : 5000),
  });
  const { data: of } = query;
  const lead = of && (
    <Group gap="xs">
      <StatusTag status={of.status} />
      {!of.closedAt && <TimeLeft deadline={of.deadline} />}
    </Group>
  );
  return (
    <Page
      title={`Case ${shortId(caseId)}`}
      back={{ to: '/', label: 'Queue' }}
      lead={lead}
      actions={of && <CaseActions of={of} />}
    >
      <Loaded query={query}>{(loaded) => <Sections of={loaded} />}</Loaded>
    </Page>
  );
}
