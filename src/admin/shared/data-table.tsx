import { Box, Table } from '@mantine/core';
import type { ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  /** Shown in place of the title. */
  head?: ReactNode;
  width?: number | string;
  align?: 'right';
  /** Left out on narrower screens. */
  visibleFrom?: 'md';
  cell: (row: Row) => ReactNode;
}

interface DataTableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  keyOf: (row: Row, index: number) => string | number;
  maxHeight?: number;
}

export function DataTable<Row>({ label, rows, columns, keyOf, maxHeight }: DataTableProps<Row>): ReactNode {
  // What scrolls must be reachable by keyboard.
  const scrolling = maxHeight && { mah: maxHeight, tabIndex: 0, role: 'group', 'aria-label': `${label}, scrolling` };
  return (
    <Box style={{ overflow: 'auto' }} {...scrolling}>
      <Table aria-label={label} highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            {columns.map(({ title, head = title, width, align, visibleFrom }) => (
              <Table.Th key={title} w={width} ta={align} visibleFrom={visibleFrom}>
                {head}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, index) => (
            <Table.Tr key={keyOf(row, index)}>
              {columns.map(({ title, align, visibleFrom, cell }) => (
                <Table.Td key={title} ta={align} visibleFrom={visibleFrom}>
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Box>
  );
}
