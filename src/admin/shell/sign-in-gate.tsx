import { Button, Center, Loader, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Me } from '../../api/schemas/staff.ts';
import { faultOf } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { FaultNotice } from '../shared/notice.tsx';
import { Door, SignInButton, SignInFailure } from './door.tsx';
import { Shell } from './shell.tsx';
import { StaffContext } from './staff.ts';

/** Shows the app to active staff who signed in with a second factor, and tells anyone else what they lack. */
export function SignInGate(): ReactNode {
  const { data: me, error, refetch } = useResource<Me>('/admin/me');

  if (error && faultOf(error).code === 'unauthenticated') {
    return (
      <Door title={me ? 'Your session has ended' : 'Sign in to Quietus'}>
        <Text c="dimmed">
          {me
            ? 'Proposals and reviews that you were writing are kept in this tab.'
            : 'Use your staff account, with a second factor.'}
        </Text>
        <SignInFailure />
        <SignInButton>Sign in</SignInButton>
      </Door>
    );
  }
  if (!me && error) {
    return (
      <Door title="Quietus cannot be reached">
        <FaultNotice fault={faultOf(error)} />
        <Button onClick={() => void refetch()}>Try again</Button>
      </Door>
    );
  }
  if (!me) {
    return (
      <Center h="100dvh" component="main">
        <Loader role="status" aria-label="Loading" />
      </Center>
    );
  }
  if (me.assurance !== 'aal2') {
    return (
      <Door title="A second factor is needed">
        <Text c="dimmed">You signed in without one, so you can neither see nor change any case.</Text>
        <SignInButton afresh>Sign in with a second factor</SignInButton>
      </Door>
    );
  }
  if (!me.staff?.capabilities.length) {
    return (
      <Door title="You have no access">
        <Text c="dimmed">
          It was revoked, or never given. An administrator can add you by your subject ID,{' '}
          <span className="mono">{me.oidcSubject}</span>.
        </Text>
        <SignInButton afresh>Sign in as someone else</SignInButton>
      </Door>
    );
  }
  return (
    <StaffContext value={me.staff}>
      {/* Another tab may sign in as someone else, who must inherit nothing that is on screen. */}
      <Shell key={me.staff.id} />
    </StaffContext>
  );
}
