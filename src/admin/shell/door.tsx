import { Button, Center, Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { Notice } from '../shared/notice.tsx';
import mark from './mark.svg';

const failures = new Map([
  [
    'not_configured',
    'Signing in is not set up. Whoever runs Quietus sets QUIETUS_OIDC_CLIENT_ID and QUIETUS_PUBLIC_URL.',
  ],
  ['provider_unavailable', 'The identity provider cannot be reached. Try again shortly.'],
  ['refused', "It was cancelled, took too long, or was refused. If that happens again, the API's log has the cause."],
]);

/** The frame of the pages that come before the app. */
export function Door({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Center component="main" mih="90dvh" p="md">
      <title>{`${title} · Quietus`}</title>
      <Stack className="panel" w={420} p="xl">
        <img src={mark} alt="" width={40} height={40} />
        <Title>{title}</Title>
        {children}
      </Stack>
    </Center>
  );
}

export function SignInFailure(): ReactNode {
  const failure = failures.get(useSearchParams()[0].get('signIn') ?? '');
  return (
    failure && (
      <Notice tone="bad" title="The sign-in did not finish">
        {failure}
      </Notice>
    )
  );
}

export function SignInButton({ afresh = false, children }: { afresh?: boolean; children: string }): ReactNode {
  const here = new URL(location.href);
  here.searchParams.delete('signIn');
  const query = new URLSearchParams({ returnTo: here.pathname + here.search, afresh: String(afresh) });
  return (
    <Button component="a" href={`/admin/auth/sign-in?${query}`}>
      {children}
    </Button>
  );
}
