import { Anchor, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Fault } from '../api/client.ts';
import { Message, Mono } from './facts.tsx';
import type { Tone } from './tag.tsx';

interface NoticeProps {
  tone: Tone;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, action, children }: NoticeProps): ReactNode {
  return (
    <Group className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Stack gap={2} flex="1 1 16rem" miw={0}>
        <Text className="toned typed" fw={600}>
          {title}
        </Text>
        {children && <div>{children}</div>}
      </Stack>
      {action && <Group gap="xs">{action}</Group>}
    </Group>
  );
}

export function FaultNotice({ fault, action }: { fault: Fault; action?: ReactNode }): ReactNode {
  return (
    <Notice tone="bad" title={fault.detail} action={action}>
      <Message of={fault.remedy} /> <Mono>({fault.code})</Mono>{' '}
      {fault.caseId && (
        <Anchor component={Link} to={`/case/${fault.caseId}`} underline="always">
          Open that case
        </Anchor>
      )}
    </Notice>
  );
}
