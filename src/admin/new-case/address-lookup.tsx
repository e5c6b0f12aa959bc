import { Button, Group, Text, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { post } from '../api/client.ts';
import { CaseLink } from '../shared/case-columns.tsx';
import { CommandForm } from '../shared/command-form.tsx';
import { Panel } from '../shared/page.tsx';

interface Found {
  subjects: { subject: string; openCaseId: string | null }[];
}

export function AddressLookup({ onChoose }: { onChoose: (subject: string) => void }): ReactNode {
  const [found, setFound] = useState<Found>();
  return (
    <Panel title="Find the key by address">
      <CommandForm
        submit="Look up"
        run={({ field }) => post<Found>('/admin/subjects/lookup', { address: field('address') })}
        onDone={setFound}
      >
        <TextInput
          name="address"
          label="E-mail address"
          required
          minLength={3}
          maxLength={320}
          autoComplete="off"
          onChange={() => setFound(undefined)}
        />
      </CommandForm>
      <div role="status">
        {found?.subjects.length === 0 && <Text c="dimmed">No account has that address.</Text>}
        {found?.subjects.map(({ subject, openCaseId }) => (
          <Group key={subject} justify="space-between" py={4}>
            <Text className="typed">
              Account <b>{subject}</b>
            </Text>
            {openCaseId ? (
              <Text>
                has the open case <CaseLink id={openCaseId} />
              </Text>
            ) : (
              <Button variant="default" size="xs" onClick={() => onChoose(subject)}>
                Use this key
              </Button>
            )}
          </Group>
        ))}
      </div>
    </Panel>
  );
}
