import type { ReactNode } from 'react';
import { Page } from '../shared/page.tsx';
import { KeysPanel } from './keys-panel.tsx';
import { StaffPanel } from './staff-panel.tsx';

export function AccessPage(): ReactNode {
  return (
    <Page
      title="Staff and keys"
      lead="Who may work here, and which applications may ask for an erasure. Administrators change both."
    >
      <StaffPanel />
      <KeysPanel />
    </Page>
  );
}
