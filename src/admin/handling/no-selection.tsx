import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Empty } from '../shared/page.tsx';

export function NoSelection(): ReactNode {
  return (
    <Empty title="No cases are selected">
      <Anchor component={Link} to="/">
        Select some in the queue
      </Anchor>
    </Empty>
  );
}
