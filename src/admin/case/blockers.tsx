import { Button, Checkbox, Radio, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { CommandButton } from '../shared/command-button.tsx';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { ReasonField } from '../shared/command-form.tsx';
import { Message } from '../shared/facts.tsx';
import { words } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { useStaff } from '../shell/staff.ts';
import { command, type CaseProps } from './commands.ts';
import { concernText, ConcernList, decisionText, type Concern } from './concerns.tsx';

type Blocker = CaseDetail['blockers'][number];

function ProposeRuling({ of, concerns }: CaseProps & { concerns: Concern[] }): ReactNode {
  const [first] = concerns;
  return (
    first && (
      <CommandDialog
        label="Propose a ruling"
        title="Propose a ruling"
        submit="Send to a second person"
        look={{ variant: 'filled' }}
        run={({ id, field, fields }) =>
          command(of, 'rulings', {
            id,
            decision: field('decision'),
            concernIds: fields('concern'),
            reason: field('reason'),
          })
        }
      >
        <Stack gap={6} mah={200} p={4} role="group" aria-label="Concerns" style={{ overflow: 'auto' }}>
          {concerns.map((concern) => (
            <Checkbox key={concern.id} name="concern" value={concern.id} label={concernText(concern)} defaultChecked />
          ))}
        </Stack>
        <Radio.Group name="decision" label="Decision" required>
          <Stack gap={6} mt={4}>
            {first.decisions.map((decision) => (
              <Radio key={decision} value={decision} label={decisionText(first.kind, decision)} required />
            ))}
          </Stack>
        </Radio.Group>
        <ReasonField label="Reason and evidence" />
      </CommandDialog>
    )
  );
}

function Remedies({ of, blocker }: CaseProps & { blocker: Blocker }): ReactNode {
  const { id } = useStaff();
  const isHeld = of.holds.length > 0;
  return (
    <>
      {blocker.code === 'inventory_drift' && (
        <Button component={Link} to="/inventory" variant="default">
          Open the inventory
        </Button>
      )}
      {!isHeld && !of.inventory.isCurrent && of.assignee?.id === id && (
        <CommandDialog
          label="Replan"
          title="Move to the newest inventory"
          submit="Replan the case"
          run={() => command(of, 'replan')}
          explanation="The case then waits for a second person to approve its new plan."
        />
      )}
      {!isHeld && blocker.code !== 'control_restored' && (
        <CommandButton variant="default" run={() => command(of, 'resume')}>
          Resume
        </CommandButton>
      )}
      <ProposeRuling of={of} concerns={blocker.concerns} />
    </>
  );
}

export function Blockers({ of }: CaseProps): ReactNode {
  const { can } = useStaff();
  return of.blockers.map((blocker) => (
    <Notice
      key={blocker.code + blocker.message}
      tone="bad"
      title={`Blocked: ${words(blocker.code).toLowerCase()}`}
      action={can('operate') && <Remedies of={of} blocker={blocker} />}
    >
      <Stack gap={6}>
        <Text className="typed">{blocker.message}</Text>
        <ConcernList concerns={blocker.concerns} />
        <Text>
          <b>What to do:</b> <Message of={blocker.remedy} />
        </Text>
      </Stack>
    </Notice>
  ));
}
