import type { ReactNode } from 'react';
import { Loaded } from '../shared/loaded.tsx';
import { Page } from '../shared/page.tsx';
import { NoSelection } from './no-selection.tsx';
import { ProposalForm } from './proposal-form.tsx';
import { useHandlings } from './use-handlings.ts';

export function ProposalPage(): ReactNode {
  const { caseId, back, query } = useHandlings();
  return (
    <Page
      title="Propose the handling"
      back={back}
      lead="Say what became of the data that Quietus cannot erase. Evidence files are hashed in your browser, and never uploaded."
    >
      <Loaded query={query}>
        {(handlings) =>
          handlings.length > 0 ? <ProposalForm handlings={handlings} caseId={caseId} /> : <NoSelection />
        }
      </Loaded>
    </Page>
  );
}
