import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';

export function IdentityFields({ now }: { now?: { method: string; reference: string } | null }): ReactNode {
  return (
    <>
      <TextInput
        name="method"
        label="Method"
        description="How the requester showed that the account is theirs."
        placeholder="Reply from the verified address"
        required
        maxLength={100}
        defaultValue={now?.method}
        data-autofocus
      />
      <TextInput
        name="reference"
        label="Reference"
        description="Where a second person can inspect it. Not the address itself."
        placeholder="support/4821"
        required
        maxLength={500}
        defaultValue={now?.reference}
      />
    </>
  );
}
