import { Divider, Group, Stack, Title } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Proposal, Task } from '../../api/schemas/handling.ts';
import { Facts, Mono } from '../shared/facts.tsx';
import { exactMoment, words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { domains, outcomeTones } from './domains.ts';
import { EvidenceDrop } from './evidence-drop.tsx';

function StatedTask({ task }: { task: Task }): ReactNode {
  const [ownDigest, setOwnDigest] = useState<string>();
  const matches = ownDigest === task.evidenceSha256;
  const { label } = domains[task.domain];
  return (
    <EvidenceDrop label="Check my copy" onDigest={setOwnDigest}>
      {(fileButton) => (
        <Group role="group" aria-label={label} align="start">
          <Stack gap={6} w={200} align="start">
            <Title order={3}>{label}</Title>
            <Tag tone={outcomeTones[task.outcome]}>{words(task.outcome)}</Tag>
          </Stack>
          <Stack flex="1 1 20rem" miw={0}>
            <Facts
              of={{
                Scope: task.systemScope,
                Policy: task.policyRef,
                Evidence: task.evidenceRef,
                'SHA-256': <Mono>{task.evidenceSha256}</Mono>,
                'Review by': task.reviewBy && exactMoment(task.reviewBy),
              }}
            />
          </Stack>
          <Stack gap={6} align="end">
            {fileButton}
            <span role="status">
              {ownDigest && (
                <Tag tone={matches ? 'good' : 'bad'}>{matches ? 'Your copy matches' : 'Your copy differs'}</Tag>
              )}
            </span>
          </Stack>
        </Group>
      )}
    </EvidenceDrop>
  );
}

/** What an operator stated. With `against`, only the tasks in which it differs from that proposal. */
export function Statement({
  title,
  proposal,
  against,
}: {
  title: string;
  proposal: Proposal;
  against?: Proposal;
}): ReactNode {
  const common = new Set(against?.tasks.map((task) => JSON.stringify(task)));
  return (
    <Panel title={title}>
      <Facts of={{ 'Proposed by': proposal.proposer.name, Reason: proposal.reason }} />
      {proposal.tasks
        .filter((task) => !common.has(JSON.stringify(task)))
        .map((task) => (
          <Stack key={task.domain} gap="sm">
            <Divider color="var(--line)" />
            <StatedTask task={task} />
          </Stack>
        ))}
    </Panel>
  );
}
