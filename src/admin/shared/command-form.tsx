import { Button, Group, Stack, Textarea, type TextareaProps } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { faultOf } from '../api/client.ts';
import { FaultNotice } from './notice.tsx';

export interface Submission {
  /** Stays the same until a field changes, so that a retry after a lost answer is the same request. */
  id: string;
  field(this: void, name: string): string;
  fields(this: void, name: string): string[];
}

export interface CommandFormProps<Answer> {
  submit: string;
  danger?: boolean;
  run: (submission: Submission) => Promise<Answer>;
  onDone?: (answer: Answer) => void;
  children?: ReactNode;
}

/** Sends its named fields as one command. A refusal shows in the form, which keeps what was typed. */
export function CommandForm<Answer>({ submit, danger, run, onDone, children }: CommandFormProps<Answer>): ReactNode {
  const [id, setId] = useState(() => crypto.randomUUID());
  const { mutate, isPending, error } = useMutation({
    mutationFn(data: FormData) {
      const fields = (name: string): string[] => data.getAll(name).filter((value) => typeof value === 'string');
      return run({ id, fields, field: (name) => fields(name)[0]?.trim() ?? '' });
    },
  });
  return (
    <form
      onInput={() => setId(crypto.randomUUID())}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        mutate(new FormData(event.currentTarget), { onSuccess: (answer) => onDone?.(answer) });
      }}
    >
      <Stack gap="sm">
        {children}
        {error && <FaultNotice fault={faultOf(error)} />}
        <Group justify="end" mt={4}>
          <Button type="submit" color={danger ? 'red.9' : undefined} loading={isPending}>
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export function ReasonField(props: TextareaProps): ReactNode {
  return (
    <Textarea
      name="reason"
      label="Reason"
      description="Kept for good, so leave out personal data."
      required
      maxLength={2000}
      rows={3}
      data-autofocus
      {...props}
    />
  );
}
