import type { ReactNode } from 'react';
import { Page } from '../shared/page.tsx';
import { KeysPanel } from './keys-panel.tsx';
import { StaffPanel } from './staff-panel.tsx';
import { WebhooksPanel } from './webhooks-panel.tsx';

export function AccessPage(): ReactNode {
  return (
    <Page
      title="Staff and keys"
      lead="Who may work here, and how applications and Quietus call each other. Administrators make the changes."
    >
      <StaffPanel />
      <KeysPanel />
      <WebhooksPanel />
    </Page>
  );
}
