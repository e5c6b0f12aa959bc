import { ActionIcon, Text, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { IconMoon, IconSun } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { post } from '../api/client.ts';
import { CommandButton } from '../shared/command-button.tsx';
import { useStaff } from './staff.ts';

async function signOut(): Promise<void> {
  await post('/admin/auth/sign-out');
  // Drafts must not pass to the next person at this browser.
  sessionStorage.clear();
  location.assign('/admin');
}

export function AccountMenu(): ReactNode {
  const { name, capabilities } = useStaff();
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <>
      <Text fw={500} truncate>
        {name}
      </Text>
      <Text c="dimmed" visibleFrom="sm" mr="xs">
        {capabilities.join(', ')}
      </Text>
      <ActionIcon
        variant="default"
        size={30}
        aria-label={`Use the ${other} theme`}
        onClick={() => setColorScheme(other)}
      >
        {other === 'dark' ? <IconMoon size={16} aria-hidden /> : <IconSun size={16} aria-hidden />}
      </ActionIcon>
      <CommandButton variant="default" size="xs" run={signOut}>
        Sign out
      </CommandButton>
    </>
  );
}
