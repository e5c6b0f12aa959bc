import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useRouteError } from 'react-router';
import { faultOf } from '../api/client.ts';
import { FaultNotice } from '../shared/notice.tsx';
import { Empty, Page } from '../shared/page.tsx';

export function MissingPage(): ReactNode {
  return (
    <Page title="No such page">
      <Empty title="This address leads nowhere">
        <Anchor component={Link} to="/">
          Go to the queue
        </Anchor>
      </Empty>
    </Page>
  );
}

export function CrashedPage(): ReactNode {
  return (
    <Page title="Something went wrong">
      <FaultNotice fault={faultOf(useRouteError())} />
    </Page>
  );
}
