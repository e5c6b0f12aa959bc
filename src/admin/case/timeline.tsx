import { Timeline as Line, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { moment, words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';

type Event = CaseDetail['events'][number];

// The others read well as they are.
const titles: Record<string, string> = {
  approved: 'Plan approved',
  revoked: 'Access revoked',
  verified: 'Erased and read back',
  extended: 'Deadline extended',
  proposed: 'Handling proposed',
  records_recreated: 'Records came back',
  newer_inventory: 'Replanned with a newer inventory',
};

function noteOn({ detail: { reason, code, codes = [] } }: Event): string {
  if (typeof reason === 'string') return reason;
  return [code, codes]
    .flat()
    .filter((one) => typeof one === 'string')
    .map(words)
    .join(', ');
}

export function Timeline({ events }: { events: Event[] }): ReactNode {
  return (
    <Panel title="Timeline">
      <Line bulletSize={12} lineWidth={2} active={0} fz="sm">
        {events.toReversed().map((event, index) => (
          <Line.Item key={event.id} title={titles[event.type] ?? words(event.type)} mt={index === 0 ? 0 : 'md'}>
            <Text className="typed">{noteOn(event)}</Text>
            <Text c="dimmed" size="xs">
              {[moment(event.at), event.actor?.name].filter(Boolean).join(' · ')}
            </Text>
          </Line.Item>
        ))}
      </Line>
    </Panel>
  );
}
