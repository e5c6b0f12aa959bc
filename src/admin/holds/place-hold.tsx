import { NativeSelect, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { post } from '../api/client.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { ReasonField } from '../shared/command-form.tsx';
import { words } from '../shared/format.ts';

const kinds = ['legal', 'investigative'].map((value) => ({ value, label: words(value) }));

/** On a case's subject, or without `caseId`, on any subject. */
export function PlaceHold({ caseId }: { caseId?: string }): ReactNode {
  return (
    <CommandDialog
      label="Place a hold"
      title="Place a hold"
      submit="Place the hold"
      explanation="Nothing more of the subject's is erased, by any case or sweep, until the hold is lifted."
      run={({ id, field }) =>
        post('/admin/holds', {
          id,
          kind: field('kind'),
          reason: field('reason'),
          ...(caseId ? { caseId } : { subject: field('subject') }),
        })
      }
    >
      {!caseId && <TextInput name="subject" label="Subject key" required maxLength={1000} data-autofocus />}
      <NativeSelect name="kind" label="Kind" data={kinds} />
      <ReasonField description="Staff see it. The application does not." />
    </CommandDialog>
  );
}
