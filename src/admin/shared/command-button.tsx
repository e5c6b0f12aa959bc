import { Button, type ButtonProps } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { faultOf } from '../api/client.ts';

/** A command that needs no input and can be undone. */
export function CommandButton({ run, ...look }: ButtonProps & { run: () => Promise<unknown> }): ReactNode {
  const { mutate, isPending } = useMutation({ mutationFn: run });
  const onError = (error: Error): void => {
    const { detail, remedy } = faultOf(error);
    notifications.show({ color: 'red', title: detail, message: remedy, autoClose: 10_000 });
  };
  return <Button {...look} loading={isPending} onClick={() => mutate(undefined, { onError })} />;
}
