import { List } from '@mantine/core';
import type { ReactNode } from 'react';

export function OutsideList({ outside }: { outside: string[] }): ReactNode {
  return (
    outside.length > 0 && (
      <List>
        {outside.map((place) => (
          <List.Item key={place}>{place}</List.Item>
        ))}
      </List>
    )
  );
}
