import { createBrowserRouter } from 'react-router';
import { AccessPage } from './access/access-page.tsx';
import { CasePage } from './case/case-page.tsx';
import { CertificatePage } from './certificate/certificate-page.tsx';
import { ProposalPage } from './handling/proposal-page.tsx';
import { ReviewPage } from './handling/review-page.tsx';
import { HoldsPage } from './holds/holds-page.tsx';
import { InventoryPage } from './inventory/inventory-page.tsx';
import { NewCasePage } from './new-case/new-case-page.tsx';
import { QueuePage } from './queue/queue-page.tsx';
import { CrashedPage, MissingPage } from './shell/dead-ends.tsx';
import { SignInGate } from './shell/sign-in-gate.tsx';
import { ReplayPage } from './upkeep/replay-page.tsx';
import { ReplaysPage } from './upkeep/replays-page.tsx';
import { RetentionsPage } from './upkeep/retentions-page.tsx';
import { SweepsPage } from './upkeep/sweeps-page.tsx';

// The API's JSON routes share /admin, so no page may take the path of one, such as `cases`, `holds` or `staff`.
const pages = [
  { index: true, Component: QueuePage },
  { path: 'new', Component: NewCasePage },
  { path: 'case/:caseId', Component: CasePage },
  { path: 'case/:caseId/propose', Component: ProposalPage },
  { path: 'case/:caseId/review', Component: ReviewPage },
  { path: 'case/:caseId/certificate', Component: CertificatePage },
  { path: 'many/propose', Component: ProposalPage },
  { path: 'many/review', Component: ReviewPage },
  { path: 'on-hold', Component: HoldsPage },
  { path: 'upkeep/retentions', Component: RetentionsPage },
  { path: 'upkeep/sweeps', Component: SweepsPage },
  { path: 'upkeep/replays', Component: ReplaysPage },
  { path: 'upkeep/replays/:replayId', Component: ReplayPage },
  { path: 'inventory/:inventoryId?', Component: InventoryPage },
  { path: 'access', Component: AccessPage },
  { path: '*', Component: MissingPage },
];

export const router = createBrowserRouter(
  [{ Component: SignInGate, children: [{ ErrorBoundary: CrashedPage, children: pages }] }],
  { basename: '/admin' },
);
