import { Button, Group, Radio, SimpleGrid, Stack, Text, TextInput } from '@mantine/core';
import type { ChangeEvent, ReactNode } from 'react';
import { dayFromToday, words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import { domains, outcomeTones } from './domains.ts';
import type { DraftTask } from './draft.ts';
import { EvidenceDrop } from './evidence-drop.tsx';

interface TaskFieldsProps {
  task: DraftTask;
  onChange: (changes: Partial<DraftTask>) => void;
  onCopyToAll?: () => void;
}

export function TaskFields({ task, onChange, onCopyToAll }: TaskFieldsProps): ReactNode {
  const { label, covers } = domains[task.domain];
  const bind = (name: keyof DraftTask, tidy = (value: string): string => value): object => ({
    value: task[name],
    required: true,
    onChange: (event: ChangeEvent<HTMLInputElement>) => onChange({ [name]: tidy(event.currentTarget.value) }),
  });
  return (
    <EvidenceDrop label="Hash a file" onDigest={(evidenceSha256) => onChange({ evidenceSha256 })}>
      {(fileButton) => (
        <Panel title={label} aside={<Text c="dimmed">{covers}</Text>}>
          <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="xs">
            <TextInput label="System scope" maxLength={500} {...bind('systemScope')} />
            <TextInput label="Policy reference" maxLength={500} {...bind('policyRef')} />
            <TextInput label="Evidence reference" maxLength={500} {...bind('evidenceRef')} />
            <Group gap="xs" align="end">
              <TextInput
                label="Evidence SHA-256"
                flex="1 1 8rem"
                placeholder="Drop the file here"
                pattern="[0-9a-f]{64}"
                title="64 hexadecimal digits"
                spellCheck={false}
                classNames={{ input: 'mono' }}
                {...bind('evidenceSha256', (value) => value.trim().toLowerCase())}
              />
              {fileButton}
            </Group>
          </SimpleGrid>
          <Group align="start" gap="xl">
            <Radio.Group label="Outcome" value={task.outcome} onChange={(outcome) => onChange({ outcome })}>
              <Group mih={36}>
                {Object.keys(outcomeTones).map((outcome) => (
                  <Radio key={outcome} value={outcome} label={words(outcome)} />
                ))}
              </Group>
            </Radio.Group>
            {task.outcome === 'documented_retention' && (
              <TextInput type="date" label="Review by" min={dayFromToday(1)} max="9999-12-31" {...bind('reviewBy')} />
            )}
          </Group>
          {onCopyToAll && (
            <Stack align="start">
              <Button variant="default" size="xs" onClick={onCopyToAll}>
                Use this evidence and outcome for all seven
              </Button>
            </Stack>
          )}
        </Panel>
      )}
    </EvidenceDrop>
  );
}
