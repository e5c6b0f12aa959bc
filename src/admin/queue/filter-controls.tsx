import { Button, Group, Kbd, NativeSelect, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'react-router';
import { number, words } from '../shared/format.ts';
import { statusTones } from '../shared/tag.tsx';
import { useFilters, views, type View } from './filters.ts';

const statusChoices = [
  { value: '', label: 'Any status' },
  ...Object.keys(statusTones).map((value) => ({ value, label: words(value) })),
];

export function SearchControls(): ReactNode {
  const [{ view, status, search }, change] = useFilters();
  const field = useRef<HTMLInputElement>(null);
  useHotkeys([['/', () => field.current?.select()]]);
  useEffect(() => {
    field.current!.value = search;
  }, [search]);

  return (
    <>
      <form
        role="search"
        onSubmit={(event) => {
          event.preventDefault();
          const wanted = field.current!.value.trim();
          change({ search: wanted, status: '', view: wanted ? 'all' : 'open' });
        }}
      >
        <TextInput
          ref={field}
          aria-label="Search"
          placeholder="Case ID, subject key or address"
          w={310}
          maxLength={1000}
          leftSection={<IconSearch size={16} aria-hidden />}
          rightSection={
            <Kbd size="xs" aria-hidden>
              /
            </Kbd>
          }
        />
      </form>
      <NativeSelect
        aria-label="Status"
        data={statusChoices}
        value={status}
        // Closed cases are in no view but the last.
        onChange={({ currentTarget: { value } }) =>
          change({ status: value, view: ['completed', 'cancelled'].includes(value) ? 'all' : view })
        }
      />
    </>
  );
}

export function ViewLinks({ counts }: { counts?: Partial<Record<View, number>> }): ReactNode {
  const [filters] = useFilters();
  return (
    <Group component="nav" aria-label="Views" gap={2}>
      {Object.entries(views).map(([view, { label }]) => {
        const total = counts?.[view as View];
        const isCurrent = view === filters.view;
        return (
          <Button
            key={view}
            component={Link}
            to={`/?view=${view}`}
            aria-current={isCurrent ? 'page' : undefined}
            variant={isCurrent ? 'light' : 'subtle'}
            color={isCurrent ? undefined : 'gray'}
            px={9}
            rightSection={total !== undefined && <span style={{ fontWeight: 400 }}>{number(total)}</span>}
          >
            {label}
          </Button>
        );
      })}
    </Group>
  );
}
