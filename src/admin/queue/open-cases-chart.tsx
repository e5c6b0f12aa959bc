import { Box, SimpleGrid, Text } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import type { CaseCounts } from '../../api/schemas/cases.ts';
import { number, words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import { statusTones, type Tone } from '../shared/tag.tsx';

type Group = CaseCounts['open'][number];

interface Bar {
  readonly label: string;
  readonly tone: Tone;
  readonly holds: (group: Group) => boolean;
}

const byStage = (['scheduled', 'awaiting_approval', 'erasing', 'blocked', 'awaiting_review'] as const).map(
  (status): Bar => ({ label: words(status), tone: statusTones[status], holds: (group) => group.status === status }),
);

const byTimeLeft = (
  [
    ['overdue', 'Overdue', 'bad'],
    ['under_3_days', 'Under 3 days', 'warn'],
    ['under_7_days', '3 to 7 days', 'warn'],
    ['under_14_days', '7 to 14 days', 'info'],
    ['later', '14 days or more', 'info'],
  ] as const
).map(([timeLeft, label, tone]): Bar => ({ label, tone, holds: (group) => group.timeLeft === timeLeft }));

function Bars({ title, bars, groups }: { title: string; bars: Bar[]; groups?: Group[] }): ReactNode {
  const totals = bars.map(({ holds }) => (groups ?? []).filter(holds).reduce((sum, { count }) => sum + count, 0));
  const longest = Math.max(1, ...totals);
  return (
    <Panel title={title}>
      <Box display="grid" style={{ gridTemplateColumns: 'auto 1fr auto', gap: '2px 12px', alignItems: 'center' }}>
        {bars.map(({ label, tone }, index) => (
          <Fragment key={label}>
            <Text c="dimmed">{label}</Text>
            <div className="bar">
              <Box data-tone={tone} w={`${(100 * totals[index]!) / longest}%`} />
            </div>
            <Text fw={600} ta="right">
              {groups ? number(totals[index]!) : '–'}
            </Text>
          </Fragment>
        ))}
      </Box>
    </Panel>
  );
}

export function OpenCasesChart({ groups }: { groups?: Group[] }): ReactNode {
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <Bars title="Open cases by stage" bars={byStage} groups={groups} />
      <Bars title="By time left" bars={byTimeLeft} groups={groups} />
    </SimpleGrid>
  );
}
