import { Button, Modal, Text, type ButtonProps } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { CommandForm, type CommandFormProps } from './command-form.tsx';

interface CommandDialogProps<Answer> extends CommandFormProps<Answer> {
  label: string;
  title: string;
  explanation?: ReactNode;
  look?: ButtonProps & { 'aria-label'?: string };
}

/** A button for a command that needs input, or a second thought. */
export function CommandDialog<Answer>(props: CommandDialogProps<Answer>): ReactNode {
  const { label, title, explanation, look, onDone, children, ...form } = props;
  const [isOpen, { open, close }] = useDisclosure();
  const finish = (answer: Answer): void => {
    close();
    onDone?.(answer);
  };
  return (
    <>
      <Button variant="default" {...look} onClick={open}>
        {label}
      </Button>
      <Modal opened={isOpen} onClose={close} title={<b>{title}</b>} closeOnClickOutside={false}>
        <CommandForm {...form} onDone={finish}>
          {explanation && <Text>{explanation}</Text>}
          {children}
        </CommandForm>
      </Modal>
    </>
  );
}
