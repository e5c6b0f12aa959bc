import { Button, Skeleton, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { faultOf } from '../api/client.ts';
import { FaultNotice } from './notice.tsx';

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch(): Promise<unknown> };
  children: (data: Data) => ReactNode;
}

/** A failed refresh shows above what was loaded before, so that nothing typed into it is lost. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  const { data, error } = query;
  const retry = (
    <Button variant="default" onClick={() => void query.refetch()}>
      Try again
    </Button>
  );
  return (
    <>
      {error && <FaultNotice fault={faultOf(error)} action={retry} />}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <Stack gap="xs" role="status" aria-label="Loading">
          <Skeleton h={36} />
          <Skeleton h={36} />
          <Skeleton h={36} w="70%" />
        </Stack>
      )}
    </>
  );
}
