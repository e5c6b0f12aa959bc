import { Divider, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Report } from '../../api/schemas/erasures.ts';
import { useResource } from '../api/use-resource.ts';
import { domainLabel } from '../handling/domains.ts';
import { Facts } from '../shared/facts.tsx';
import { exactDate, moment, words } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { OutsideList } from '../shared/outside-list.tsx';
import { Panel } from '../shared/page.tsx';
import { ScopeList } from '../shared/scope-list.tsx';
import { Tag } from '../shared/tag.tsx';
import type { CaseProps } from './commands.ts';

function progressOf({ status, rules }: Report['scopes'][number]): ReactNode {
  if (status === 'completed') return <Tag tone="good">Read back</Tag>;
  if (status === 'dropped') return <Tag>Dropped, not read back</Tag>;
  return rules.some(({ rows, action }) => rows > 0 && action !== 'retain') ? (
    <Tag tone="busy">Not read back yet</Tag>
  ) : (
    <Tag>Enqueued</Tag>
  );
}

function AcceptedHandling({ handling }: { handling: NonNullable<Report['handling']> }): ReactNode {
  const outcomes = handling.tasks.map(({ domain, outcome, reviewBy }): [string, string] => [
    domainLabel(domain),
    words(outcome) + (reviewBy ? `, to be reviewed by ${exactDate(reviewBy)}` : ''),
  ]);
  return (
    <>
      <Title order={3}>Reviewed handling</Title>
      <Facts
        of={{
          ...Object.fromEntries(outcomes),
          'Proposed by': handling.proposer.name,
          'Reviewed by': handling.reviewer.name,
        }}
      />
    </>
  );
}

export function ReportPanel({ of }: CaseProps): ReactNode {
  const query = useResource<Report>(`/v1/erasures/${of.id}/report`, {
    // Until it has caught up with the case, as well as while rows are changing.
    refetchInterval: ({ state }) => (of.status === 'erasing' || state.data?.status !== of.status ? 1000 : 15_000),
  });
  const readBackAt = query.data?.scopes.find((scope) => scope.readBackAt)?.readBackAt;
  return (
    <Panel title="Erasure report" aside={readBackAt && <Text c="dimmed">Read back {moment(readBackAt)}</Text>}>
      <Loaded query={query}>
        {({ scopes, uncountedExecutions, outside, handling, meaning }) => (
          <>
            <ScopeList scopes={scopes} tagOf={progressOf} />
            {uncountedExecutions > 0 && <Text c="dimmed">Some counts could not be read, and are left out.</Text>}
            <Divider color="var(--line)" />
            {handling && <AcceptedHandling handling={handling} />}
            {outside.length > 0 && <Title order={3}>Out of reach</Title>}
            <OutsideList outside={outside} />
            <Text c="dimmed">{meaning}</Text>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
