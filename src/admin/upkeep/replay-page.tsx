import { Group, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { ReplayDetail } from '../../api/schemas/ledger.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { Approval } from '../shared/approval.tsx';
import { CaseLink } from '../shared/case-columns.tsx';
import { Facts } from '../shared/facts.tsx';
import { count, moment, shortId } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Page, Panel } from '../shared/page.tsx';
import { ScopeList } from '../shared/scope-list.tsx';
import { useStaff } from '../shell/staff.ts';
import { Findings } from './findings.tsx';
import { refreshMsFor, RunBlockers, RunTag } from './run-parts.tsx';

function caseLinks(ids: string[]): ReactNode {
  return (
    ids.length > 0 && (
      <Group gap="xs">
        {ids.map((id) => (
          <CaseLink key={id} id={id} />
        ))}
      </Group>
    )
  );
}

function Rulings({ of: { id, status, confirm, exclude, requestedBy } }: { of: ReplayDetail }): ReactNode {
  const { id: me, can } = useStaff();
  if (confirm.length + exclude.length === 0) return null;
  return (
    <Panel title="Rulings">
      <Facts of={{ 'The same person: erase': caseLinks(confirm), 'Someone else: leave': caseLinks(exclude) }} />
      {status === 'awaiting_approval' &&
        (can('review') && requestedBy.id !== me ? (
          <Approval
            binds={id}
            statement="I have checked who holds each of these keys now"
            label="Approve and replay"
            run={() => post(`/admin/replays/${id}/approve`)}
          />
        ) : (
          <Text c="dimmed">It starts once a reviewer who did not request it approves it here.</Text>
        ))}
    </Panel>
  );
}

function Sections({ of }: { of: ReplayDetail }): ReactNode {
  const { cases } = of;
  return (
    <div className="columns">
      <Stack>
        <RunBlockers of={of} />
        <Rulings of={of} />
        <Panel title="Cases">
          {of.status === 'running' && <Progress value={100 * of.progress} aria-label="Progress" animated />}
          <Facts
            of={{
              'Erased again': count(cases.replayed, 'case'),
              'Needed nothing': count(cases.current, 'case'),
              Skipped: count(cases.reused, 'case'),
              Blocked: count(cases.blocked, 'case'),
            }}
          />
        </Panel>
        {cases.reused + cases.blocked > 0 && <Findings of={of} />}
        {of.scopes.length > 0 && (
          <Panel title="What it erased">
            <ScopeList scopes={of.scopes} />
          </Panel>
        )}
      </Stack>
      <Panel title="Details">
        <Facts
          of={{
            Covers: of.all ? 'The whole ledger' : 'What the journals lack',
            Requested: `${of.requestedBy.name}, ${moment(of.createdAt)}`,
            Approved: of.approvedBy?.name,
            Finished: of.finishedAt && moment(of.finishedAt),
          }}
        />
      </Panel>
    </div>
  );
}

export function ReplayPage(): ReactNode {
  const { replayId = '' } = useParams();
  const query = useResource<ReplayDetail>(`/admin/replays/${encodeURIComponent(replayId)}`, {
    refetchInterval: ({ state }) => refreshMsFor([state.data]),
  });
  return (
    <Page
      title={`Replay ${shortId(replayId)}`}
      back={{ to: '/upkeep/replays', label: 'Replays' }}
      lead={query.data && <RunTag of={query.data} />}
    >
      <Loaded query={query}>{(replay) => <Sections of={replay} />}</Loaded>
    </Page>
  );
}
