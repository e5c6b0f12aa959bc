import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Loaded } from '../shared/loaded.tsx';
import { Page } from '../shared/page.tsx';
import { NoSelection } from './no-selection.tsx';
import { Outcomes, Sending } from './outcomes.tsx';
import { ReceiptPanel } from './receipt-panel.tsx';
import { Review } from './review.tsx';
import type { Decided } from './review-decision.tsx';
import { sendReviews } from './send.ts';
import { useHandlings } from './use-handlings.ts';
import { useKept } from './use-kept.ts';

export function ReviewPage(): ReactNode {
  const { caseId, back, query } = useHandlings();
  const [reason, setReason, forgetReason] = useKept(`review/${caseId ?? 'many'}`, '');
  const [done, setDone] = useState(0);
  const sending = useMutation({
    mutationFn: ({ decision, reviewed }: Decided) => sendReviews(reviewed, { decision, reason }, setDone),
  });
  const onDecide = (decided: Decided): void =>
    sending.mutate(decided, { onSuccess: (results) => results.every(({ receipt }) => receipt) && forgetReason() });

  function content(): ReactNode {
    const { data: outcomes, variables: decided } = sending;
    if (outcomes) {
      const receipt = caseId && outcomes[0]?.receipt;
      const next = outcomes.some(({ fault }) => fault) ? (
        <Button variant="default" onClick={() => sending.reset()}>
          Back to the review
        </Button>
      ) : (
        <Button component={Link} to="/?view=to_review">
          Review more
        </Button>
      );
      if (receipt) return <ReceiptPanel receipt={receipt} action={next} />;
      return (
        <Outcomes outcomes={outcomes} done={decided?.decision === 'reject' ? 'rejected' : 'completed'} action={next} />
      );
    }
    if (decided) return <Sending done={done} total={decided.reviewed.length} />;
    // Every refresh, even one that fails or brings nothing new, is a new sight of the cases.
    const sight = [query.dataUpdatedAt, query.errorUpdatedAt, query.fetchStatus].join();
    const form = { sight, isCurrent: query.isSuccess && !query.isFetching, reason, onReason: setReason, onDecide };
    return (
      <Loaded query={query}>
        {(handlings) => (handlings.length > 0 ? <Review handlings={handlings} form={form} /> : <NoSelection />)}
      </Loaded>
    );
  }

  return (
    <Page
      title="Review the handling"
      back={back}
      lead="You sign exactly what is shown here. Reviewing deletes nothing, and calls no outside service."
    >
      {content()}
    </Page>
  );
}
