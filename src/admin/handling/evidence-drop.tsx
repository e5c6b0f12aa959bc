import { Button, FileButton, Group, Text } from '@mantine/core';
import { IconFileDigit } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type DragEvent, type ReactNode } from 'react';
import { digestOfFile } from './digest.ts';

interface EvidenceDropProps {
  label: string;
  onDigest: (digest: string) => void;
  /** Gets the button that does the same as a drop, to place where it fits. */
  children: (button: ReactNode) => ReactNode;
}

/** Takes a dropped or chosen file, and gives its SHA-256. The file never leaves the browser. */
export function EvidenceDrop({ label, onDigest, children }: EvidenceDropProps): ReactNode {
  const [isOver, setOver] = useState(false);
  const forgetChoice = useRef<() => void>(null);
  const { mutate, isPending, isError } = useMutation({ mutationFn: digestOfFile, meta: { isLocal: true } });
  const take = (file: File | null | undefined): void => {
    if (file) mutate(file, { onSuccess: (digest) => onDigest(digest), onSettled: () => forgetChoice.current?.() });
  };
  const drag = (event: DragEvent): void => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') take(event.dataTransfer.files[0]);
  };

  return (
    <div className="drop-target" data-over={isOver} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      {children(
        <Group gap="xs">
          <FileButton onChange={take} resetRef={forgetChoice}>
            {(props) => (
              <Button
                {...props}
                variant="default"
                loading={isPending}
                leftSection={<IconFileDigit size={16} aria-hidden />}
              >
                {label}
              </Button>
            )}
          </FileButton>
          {isError && (
            <Text role="alert" c="var(--mantine-color-error)">
              That file cannot be read.
            </Text>
          )}
        </Group>,
      )}
    </div>
  );
}
