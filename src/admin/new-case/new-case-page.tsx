import { NativeSelect, SimpleGrid, TextInput, Title } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { post } from '../api/client.ts';
import { CommandForm, type Submission } from '../shared/command-form.tsx';
import { dayFromToday, startOfDay } from '../shared/format.ts';
import { IdentityFields } from '../shared/identity-fields.tsx';
import { Page, Panel } from '../shared/page.tsx';
import { AddressLookup } from './address-lookup.tsx';

const regulations = [
  { value: 'gdpr', label: 'GDPR: one month' },
  { value: 'ccpa', label: 'CCPA: 45 days' },
];

function openCase({ id, field }: Submission): Promise<CaseDetail> {
  const day = (name: string): string | undefined => (field(name) ? startOfDay(field(name)) : undefined);
  return post('/admin/cases', {
    id,
    subject: field('subject'),
    identity: { method: field('method'), reference: field('reference') },
    regulation: field('regulation'),
    receivedAt: day('receivedAt'),
    notBefore: day('notBefore'),
  });
}

export function NewCasePage(): ReactNode {
  const navigate = useNavigate();
  const [subject, setSubject] = useState('');
  return (
    <Page
      title="New case"
      lead="For a request that came by mail or through support. Nothing is erased until a second person approves its plan."
    >
      <div className="columns">
        <Panel title="Request">
          <CommandForm
            submit="Rehearse and open the case"
            run={openCase}
            onDone={({ id }) => void navigate(`/case/${id}`)}
          >
            <TextInput
              name="subject"
              label="Subject key"
              description="The account's key in the application's database."
              required
              maxLength={1000}
              autoComplete="off"
              value={subject}
              onChange={({ currentTarget }) => setSubject(currentTarget.value)}
            />
            <SimpleGrid cols={{ base: 1, xs: 3 }}>
              <NativeSelect name="regulation" label="Regulation" description="Sets the deadline." data={regulations} />
              <TextInput
                name="receivedAt"
                type="date"
                label="Received on"
                description="Now, if left empty."
                max={dayFromToday(0)}
              />
              <TextInput
                name="notBefore"
                type="date"
                label="Erase no sooner than"
                description="Optional."
                min={dayFromToday(1)}
                max="9999-12-31"
              />
            </SimpleGrid>
            <Title order={3} mt="xs">
              Identity evidence
            </Title>
            <IdentityFields />
          </CommandForm>
        </Panel>
        <AddressLookup onChoose={setSubject} />
      </div>
    </Page>
  );
}
