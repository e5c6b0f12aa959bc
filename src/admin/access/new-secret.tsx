import { Button, CopyButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { Mono } from '../shared/facts.tsx';
import { Notice } from '../shared/notice.tsx';

export function NewSecret({ secret }: { secret: string }): ReactNode {
  const copy = (
    <CopyButton value={secret}>
      {(clip) => <Button onClick={clip.copy}>{clip.copied ? 'Copied' : 'Copy'}</Button>}
    </CopyButton>
  );
  return (
    <Notice tone="good" title="Copy the secret now. It cannot be shown again." action={copy}>
      <Mono>{secret}</Mono>
    </Notice>
  );
}
