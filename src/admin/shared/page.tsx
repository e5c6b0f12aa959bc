import { Anchor, Group, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';

interface PageProps {
  title: string;
  lead?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, lead, back, actions, children }: PageProps): ReactNode {
  return (
    <Stack>
      <title>{`${title} · Quietus`}</title>
      <Group justify="space-between" align="end">
        <Stack gap={2} miw={0}>
          {back && (
            <Anchor component={Link} to={back.to} w="fit-content" className="screen-only">
              ← {back.label}
            </Anchor>
          )}
          <Title>{title}</Title>
          {lead && (
            <Text c="dimmed" component="div">
              {lead}
            </Text>
          )}
        </Stack>
        <Group gap="xs" className="screen-only">
          {actions}
        </Group>
      </Group>
      {children}
    </Stack>
  );
}

export function Panel({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <Stack component="section" aria-label={title} className="panel" gap="sm">
      <Group justify="space-between" gap="xs">
        <Title order={2}>{title}</Title>
        {aside}
      </Group>
      {children}
    </Stack>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <Stack align="center" gap={4} py={48} ta="center">
      <Text fw={600} size="md">
        {title}
      </Text>
      <Text c="dimmed">{children}</Text>
    </Stack>
  );
}
