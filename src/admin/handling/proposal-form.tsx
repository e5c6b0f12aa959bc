import { Button, Group, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode, type SyntheticEvent } from 'react';
import { Link, useNavigate } from 'react-router';
import type { Handling } from '../../api/schemas/handling.ts';
import { ReasonField } from '../shared/command-form.tsx';
import { count } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Panel } from '../shared/page.tsx';
import { draftOf, withProposalIds, type Draft, type DraftTask } from './draft.ts';
import { Outcomes, Sending } from './outcomes.tsx';
import { ProposalCases } from './proposal-cases.tsx';
import { sendProposals, type Outcome } from './send.ts';
import { TaskFields } from './task-fields.tsx';
import { useKept } from './use-kept.ts';

type Edit = (change: (draft: Draft) => Partial<Draft>) => void;

function Tasks({ draft, edit }: { draft: Draft; edit: Edit }): ReactNode {
  const change = (changes: Partial<DraftTask>, only?: number): void =>
    edit(({ tasks }) => ({
      tasks: tasks.map((task, index) => (index === (only ?? index) ? { ...task, ...changes } : task)),
    }));
  return draft.tasks.map((task, index) => {
    const { evidenceRef, evidenceSha256, outcome } = task;
    const copy = index === 0 ? () => change({ evidenceRef, evidenceSha256, outcome }) : undefined;
    return (
      <TaskFields key={task.domain} task={task} onChange={(changes) => change(changes, index)} onCopyToAll={copy} />
    );
  });
}

function UnknownOutcomes({ draft }: { draft: Draft }): ReactNode {
  const unknown = draft.tasks.filter(({ outcome }) => outcome === 'unknown').length;
  return (
    unknown > 0 && (
      <Notice tone="warn" title={`${count(unknown, 'outcome')} still unknown`}>
        You can record that, but no reviewer can complete a case with it.
      </Notice>
    )
  );
}

/** One form for one case or for many. Each case gets a proposal of its own. */
export function ProposalForm({ handlings, caseId }: { handlings: Handling[]; caseId: string | undefined }): ReactNode {
  const navigate = useNavigate();
  const { defaults, proposals, meaning } = handlings[0]!;
  const [earlier] = caseId ? proposals : [];
  const [draft, setDraft, forget] = useKept(`proposal/${caseId ?? 'many'}`, draftOf(defaults));
  const edit: Edit = (change) => setDraft((old) => ({ ...old, ...change(old), sentAs: {} }));
  const ready = handlings.filter(({ eligibility }) => eligibility.propose.eligible);
  const [done, setDone] = useState(0);
  const {
    mutate,
    data: outcomes,
    isPending,
  } = useMutation({ mutationFn: (sent: Draft) => sendProposals(sent, ready, setDone) });

  function finish(results: Outcome[]): void {
    if (results.some(({ fault }) => fault)) return;
    forget();
    if (!caseId) return;
    notifications.show({ title: 'Proposal recorded', message: 'It now awaits an independent review.' });
    void navigate(`/case/${caseId}`);
  }

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    const sent = withProposalIds(draft, ready);
    setDraft(sent);
    mutate(sent, { onSuccess: finish });
  }

  if (outcomes?.every(({ fault }) => !fault)) {
    return (
      <Outcomes
        outcomes={outcomes}
        done="proposed"
        action={
          <Button component={Link} to="/">
            Back to the queue
          </Button>
        }
      />
    );
  }
  return (
    <Stack component="form" onSubmit={submit}>
      <ProposalCases handlings={handlings} />
      {earlier && (
        <Button variant="default" mr="auto" onClick={() => edit(() => draftOf(earlier.tasks, earlier.reason))}>
          Fill in from the last proposal
        </Button>
      )}
      <Tasks draft={draft} edit={edit} />
      <Panel title="Send for review">
        <ReasonField
          value={draft.reason}
          onChange={({ currentTarget: { value } }) => edit(() => ({ reason: value }))}
        />
        <Text c="dimmed">{meaning}</Text>
        <UnknownOutcomes draft={draft} />
        {outcomes && <Outcomes outcomes={outcomes} done="proposed" />}
        {isPending && <Sending done={done} total={ready.length} />}
        <Group justify="end">
          <Button type="submit" loading={isPending} disabled={ready.length === 0}>
            {caseId ? 'Submit the proposal' : `Submit ${count(ready.length, 'proposal')}`}
          </Button>
        </Group>
      </Panel>
    </Stack>
  );
}
