import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Report } from '../../api/schemas/erasures.ts';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { Mono } from '../shared/facts.tsx';
import { count, date, number, words } from '../shared/format.ts';
import { ActionTag } from '../shared/tag.tsx';

type Scope = Pick<Report['scopes'][number], 'name' | 'rules' | 'description'>;
type Rule = Scope['rules'][number];

const done = { delete: 'deleted', redact: 'redacted', unlink: 'unlinked', retain: 'retained', refresh: 'refreshed' };

function notesOn({ objectsPurged, objectsShared, basis, retainedUntil }: Rule, isPlan: boolean): string {
  return [
    objectsPurged > 0 && `${count(objectsPurged, 'object')} ${isPlan ? 'to purge' : 'purged'}`,
    objectsShared > 0 && `${count(objectsShared, 'object')} kept as shared`,
    basis,
    retainedUntil && `Until ${date(retainedUntil)}`,
  ]
    .filter(Boolean)
    .join('. ');
}

const columnsOf = (isPlan: boolean): Column<Rule>[] => [
  {
    title: 'Table',
    width: '34%',
    cell: ({ store, table }) => <Mono>{store === 'app' ? table : `${store}: ${table}`}</Mono>,
  },
  { title: 'Action', width: 90, cell: ({ action }) => <ActionTag action={action} /> },
  { title: 'Rows', width: 80, align: 'right', cell: ({ rows }) => number(rows) },
  { title: 'Notes', cell: (rule) => notesOn(rule, isPlan) },
];

function totalsOf({ rules }: Scope, isPlan: boolean): string {
  const totals = [...Map.groupBy(rules, ({ action }) => action)]
    .map(([action, same]) => ({ action, rows: same.reduce((sum, { rows }) => sum + rows, 0) }))
    .filter(({ rows }) => rows > 0);
  return (
    totals.map(({ action, rows }) => `${number(rows)} ${isPlan ? `to ${action}` : done[action]}`).join(' · ') ||
    'no rows'
  );
}

interface ScopeListProps<Shown> {
  scopes: readonly Shown[];
  isPlan?: boolean;
  tagOf?: (scope: Shown) => ReactNode;
}

export function ScopeList<Shown extends Scope>({ scopes, isPlan = false, tagOf }: ScopeListProps<Shown>): ReactNode {
  return scopes.map((scope) => (
    <details key={scope.name}>
      <summary>
        <b>{words(scope.name)}</b>{' '}
        <Text span c="dimmed" ml={6}>
          {totalsOf(scope, isPlan)}
        </Text>
        <span style={{ float: 'right' }}>{tagOf?.(scope)}</span>
      </summary>
      {scope.description && <Text c="dimmed">{scope.description}</Text>}
      <DataTable
        label={`Rules of ${scope.name}`}
        rows={scope.rules}
        columns={columnsOf(isPlan)}
        keyOf={(_, index) => index}
      />
    </details>
  ));
}
