import { AppShell, Box, Burger, Button, Group, Text } from '@mantine/core';
import { useDidUpdate, useDisclosure } from '@mantine/hooks';
import { useRef, type ReactNode } from 'react';
import { Outlet, ScrollRestoration, useLocation } from 'react-router';
import { RestoreBanner } from '../upkeep/restore-banner.tsx';
import { AccountMenu } from './account-menu.tsx';
import mark from './mark.svg';
import { Navigation } from './navigation.tsx';

export function Shell(): ReactNode {
  const [isMenuOpen, menu] = useDisclosure();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  // So that the keyboard starts on the new page, as it would after a real load.
  useDidUpdate(() => main.current?.focus({ preventScroll: true }), [pathname]);

  return (
    <AppShell
      header={{ height: 52 }}
      navbar={{ width: 200, breakpoint: 'md', collapsed: { mobile: !isMenuOpen } }}
      padding="lg"
    >
      <AppShell.Header className="screen-only">
        <Button className="skip-link" onClick={() => main.current?.focus()}>
          Skip to the page
        </Button>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Burger opened={isMenuOpen} onClick={menu.toggle} hiddenFrom="md" size="sm" aria-label="Menu" />
          <img src={mark} alt="" width={26} height={26} />
          <Text size="lg" fw={650} mr="auto">
            Quietus
          </Text>
          <AccountMenu />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar className="screen-only" p="xs" aria-label="Pages">
        <Navigation onChoose={menu.close} />
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        <Box maw={1280} mx="auto">
          <RestoreBanner />
          {/* The key drops every form, confirmation and awaited answer when the page changes its subject. */}
          <Outlet key={pathname} />
        </Box>
      </AppShell.Main>
      <ScrollRestoration />
    </AppShell>
  );
}
