import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Report } from '../../api/schemas/erasures.ts';
import { DataTable, type Column } from './data-table.tsx';
import { Mono } from './facts.tsx';
import { count, date, number, words } from './format.ts';
import { ActionTag } from './tag.tsx';

type Scope = Pick<Report['scopes'][number], 'name' | 'rules' | 'description'>;
type Rule = Scope['rules'][number];

const done = { delete: 'deleted', redact: 'redacted', unlink: 'unlinked', retain: 'retained', refresh: 'refreshed' };

function objectNotes(rules: Scope['rules'], isPlan: boolean): string[] {
  const labels = { objectsPurged: isPlan ? 'to purge' : 'purged', objectsShared: 'kept as shared' };
  return (['objectsPurged', 'objectsShared'] as const).flatMap((measure) => {
    const objects = rules.reduce((sum, rule) => sum + rule[measure], 0);
    return objects > 0 ? `${count(objects, 'object')} ${labels[measure]}` : [];
  });
}

function notesOn(rule: Rule, isPlan: boolean): string {
  const { basis, retainedUntil } = rule;
  return [...objectNotes([rule], isPlan), basis, retainedUntil && `Until ${date(retainedUntil)}`]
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

export function totalsOf(rules: Scope['rules'], isPlan = false): string {
  const totals = [...Map.groupBy(rules, ({ action }) => action)]
    .map(([action, same]) => ({ action, rows: same.reduce((sum, { rows }) => sum + rows, 0) }))
    .filter(({ rows }) => rows > 0)
    .map(({ action, rows }) => `${number(rows)} ${isPlan ? `to ${action}` : done[action]}`);
  return [...totals, ...objectNotes(rules, isPlan)].join(' · ') || 'no rows';
}

interface RuleGroupProps {
  title: string;
  rules: Scope['rules'];
  tag?: ReactNode;
  isPlan?: boolean;
  isOpen?: boolean;
  children?: ReactNode;
}

/** One line of totals, which opens to a row for each rule. */
export function RuleGroup({ title, rules, tag, isPlan = false, isOpen, children }: RuleGroupProps): ReactNode {
  return (
    <details open={isOpen}>
      <summary>
        <b>{title}</b>{' '}
        <Text span c="dimmed" ml={6}>
          {totalsOf(rules, isPlan)}
        </Text>
        <span style={{ float: 'right' }}>{tag}</span>
      </summary>
      {children}
      {rules.length > 0 && (
        <DataTable label={`Rules of ${title}`} rows={rules} columns={columnsOf(isPlan)} keyOf={(_, index) => index} />
      )}
    </details>
  );
}

interface ScopeListProps<Shown> {
  scopes: readonly Shown[];
  isPlan?: boolean;
  tagOf?: (scope: Shown) => ReactNode;
}

export function ScopeList<Shown extends Scope>({ scopes, isPlan, tagOf }: ScopeListProps<Shown>): ReactNode {
  return scopes.map((scope) => (
    <RuleGroup key={scope.name} title={words(scope.name)} rules={scope.rules} tag={tagOf?.(scope)} isPlan={isPlan}>
      {scope.description && <Text c="dimmed">{scope.description}</Text>}
    </RuleGroup>
  ));
}
