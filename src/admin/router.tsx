import { createBrowserRouter } from 'react-router';
import { AccessPage } from './access/access-page.tsx';
import { CasePage } from './case/case-page.tsx';
import { ProposalPage } from './handling/proposal-page.tsx';
import { ReviewPage } from './handling/review-page.tsx';
import { HoldsPage } from './holds/holds-page.tsx';
import { InventoryPage } from './inventory/inventory-page.tsx';
import { NewCasePage } from './new-case/new-case-page.tsx';
import { QueuePage } from './queue/queue-page.tsx';
import { CrashedPage, MissingPage } from './shell/dead-ends.tsx';
import { SignInGate } from './shell/sign-in-gate.tsx';

// The API's JSON routes share /admin, so no page may take the path of one, such as `cases`, `holds` or `staff`.
const pages = [
  { index: true, Component: QueuePage },
  { path: 'new', Component: NewCasePage },
  { path: 'case/:caseId', Component: CasePage },
  { path: 'case/:caseId/propose', Component: ProposalPage },
  { path: 'case/:caseId/review', Component: ReviewPage },
  { path: 'many/propose', Component: ProposalPage },
  { path: 'many/review', Component: ReviewPage },
  { path: 'on-hold', Component: HoldsPage },
  { path: 'inventory/:inventoryId?', Component: InventoryPage },
  { path: 'access', Component: AccessPage },
  { path: '*', Component: MissingPage },
];

export const router = createBrowserRouter(
  [{ Component: SignInGate, children: [{ ErrorBoundary: CrashedPage, children: pages }] }],
  { basename: '/admin' },
);
