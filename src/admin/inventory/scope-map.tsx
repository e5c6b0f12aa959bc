import { Box, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { InventoryDetail } from '../../api/schemas/inventories.ts';
import { Mono } from '../shared/facts.tsx';
import { words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import { ActionTag, Tag } from '../shared/tag.tsx';

export function ScopeMap({ scopes }: Pick<InventoryDetail, 'scopes'>): ReactNode {
  return (
    <Box style={{ columns: '20rem', columnGap: 'var(--mantine-spacing-md)' }} mb="-md">
      {scopes.map(({ name, description, rules }) => (
        <Box key={name} pb="md" style={{ breakInside: 'avoid' }}>
          <Panel title={words(name)}>
            {description && <Text c="dimmed">{description}</Text>}
            <Stack gap={4}>
              {rules.map(({ table, store, action, revoke, depth }, index) => (
                <Group key={index} gap={4} wrap="nowrap" pl={depth * 12}>
                  <Box mr="auto">
                    <Mono>
                      {depth > 0 && '↳ '}
                      {store === 'app' ? table : `${store}: ${table}`}
                    </Mono>
                  </Box>
                  {revoke && <Tag tone="busy">revoke</Tag>}
                  <ActionTag action={action} />
                </Group>
              ))}
            </Stack>
          </Panel>
        </Box>
      ))}
    </Box>
  );
}
