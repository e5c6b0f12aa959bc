import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Report } from '../../api/schemas/erasures.ts';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { Mono } from '../shared/facts.tsx';
import { count, date, number, words } from '../shared/format.ts';
import { ActionTag } from '../shared/tag.tsx';

type Scope = Pick<Report['scopes'][number], 'name' | 'rules' | 'description'>;
type Rule = Scope['rules'][number];

function notesOn({ objectsPurged, objectsShared, basis, retainedUntil }: Rule): string {
  return [
    objectsPurged > 0 && `${count(objectsPurged, 'object')} purged`,
    objectsShared > 0 && `${count(objectsShared, 'object')} kept as shared`,
    basis,
    retainedUntil && `Until ${date(retainedUntil)}`,
  ]
    .filter(Boolean)
    .join('. ');
}

const columns: Column<Rule>[] = [
  {
    title: 'Table',
    width: '38%',
    cell: ({ store, table }) => <Mono>{store === 'app' ? table : `${store}: ${table}`}</Mono>,
  },
  { title: 'Action', width: 90, cell: ({ action }) => <ActionTag action={action} /> },
  { title: 'Rows', width: 80, align: 'right', cell: ({ rows }) => number(rows) },
  { title: 'Notes', cell: notesOn },
];

function totalsOf({ rules }: Scope): string {
  const totals = [...Map.groupBy(rules, ({ action }) => action)]
    .map(([action, same]) => ({ action, rows: same.reduce((sum, { rows }) => sum + rows, 0) }))
    .filter(({ rows }) => rows > 0);
  return totals.map(({ action, rows }) => `${action} ${number(rows)}`).join(' · ') || 'no rows';
}

interface ScopeListProps<Shown> {
  scopes: readonly Shown[];
  isOpen?: boolean;
  tagOf?: (scope: Shown) => ReactNode;
}

export function ScopeList<Shown extends Scope>({ scopes, isOpen, tagOf }: ScopeListProps<Shown>): ReactNode {
  return scopes.map((scope) => (
    <details key={scope.name} open={isOpen}>
      <summary>
        <b>{words(scope.name)}</b>{' '}
        <Text span c="dimmed" ml={6}>
          {totalsOf(scope)}
        </Text>
        <span style={{ float: 'right' }}>{tagOf?.(scope)}</span>
      </summary>
      {scope.description && <Text c="dimmed">{scope.description}</Text>}
      <DataTable label={`Rules of ${scope.name}`} rows={scope.rules} columns={columns} keyOf={(_, index) => index} />
    </details>
  ));
}
