import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Certificate, SignedCertificate } from '../../api/schemas/certificates.ts';
import { domainLabel } from '../handling/domains.ts';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { Facts, Mono } from '../shared/facts.tsx';
import { count, exactDate, exactMoment, words } from '../shared/format.ts';
import { OutsideList } from '../shared/outside-list.tsx';
import { Panel } from '../shared/page.tsx';
import { totalsOf } from '../shared/scope-list.tsx';

type Scope = Certificate['scopes'][number];

const scopeColumns: Column<Scope>[] = [
  { title: 'Scope', cell: ({ name }) => words(name) },
  { title: 'Covers', cell: ({ description }) => description },
  { title: 'Result', width: '40%', cell: ({ rules }) => totalsOf(rules) },
];

const retainedColumns: Column<Scope['rules'][number]>[] = [
  { title: 'Table', cell: ({ table }) => <Mono>{table}</Mono> },
  { title: 'Rows', align: 'right', cell: ({ rows }) => rows },
  { title: 'Why', cell: ({ basis }) => basis },
  {
    title: 'Until',
    width: 130,
    cell: ({ retainedUntil }) => (retainedUntil ? exactDate(retainedUntil) : 'No end date'),
  },
];

const outcomeColumns: Column<Certificate['outcomes'][number]>[] = [
  { title: 'Domain', cell: ({ domain }) => domainLabel(domain) },
  {
    title: 'Outcome',
    cell: ({ outcome, reviewBy }) => words(outcome) + (reviewBy ? `, to review by ${exactDate(reviewBy)}` : ''),
  },
  { title: 'SHA-256 of the evidence', width: '40%', cell: ({ evidenceSha256 }) => <Mono>{evidenceSha256}</Mono> },
];

function Summary({ of }: { of: Certificate }): ReactNode {
  const rulings = of.rulings.map(({ kind, decision, concerns }) => `${words(decision)}: ${count(concerns, kind)}`);
  return (
    <Panel title="The case">
      <Facts
        of={{
          Case: <Mono>{of.caseId}</Mono>,
          Follows: of.followsCaseId && <Mono>{of.followsCaseId}</Mono>,
          Received: exactMoment(of.receivedAt),
          Deadline: `${exactMoment(of.deadline)} (${of.regulation.toUpperCase()})`,
          'Read back': exactMoment(of.readBackAt),
          'Dropped, not read back': of.scopes
            .flatMap(({ name, status }) => (status === 'dropped' ? [name] : []))
            .join(', '),
          'Left out of the counts': of.uncountedExecutions > 0 ? count(of.uncountedExecutions, 'execution') : null,
          Completed: exactMoment(of.completedAt),
          'Proposed by': of.proposer.name,
          'Reviewed by': of.reviewer.name,
          Rulings: rulings.join('\n'),
        }}
      />
      <Text>{of.meaning}</Text>
    </Panel>
  );
}

export function CertificateSheet({ certificate: of, keyId }: SignedCertificate): ReactNode {
  const retained = of.scopes
    .flatMap(({ rules }) => rules)
    .filter(({ action, rows }) => action === 'retain' && rows > 0);
  return (
    <Stack>
      <Summary of={of} />
      <Panel title="What Quietus erased">
        <DataTable label="Scopes" rows={of.scopes} columns={scopeColumns} keyOf={({ name }) => name} />
      </Panel>
      {retained.length > 0 && (
        <Panel title="What is retained">
          <DataTable label="Retained rows" rows={retained} columns={retainedColumns} keyOf={(_, index) => index} />
        </Panel>
      )}
      <Panel title="Reviewed handling">
        <DataTable label="Outcomes" rows={of.outcomes} columns={outcomeColumns} keyOf={({ domain }) => domain} />
      </Panel>
      {of.outside.length > 0 && (
        <Panel title="Out of reach">
          <OutsideList outside={of.outside} />
        </Panel>
      )}
      <Panel title="Signature">
        <Facts
          of={{
            Inventory: <Mono>{of.inventoryChecksum}</Mono>,
            Manifest: <Mono>{of.manifestChecksum}</Mono>,
            Key: <Mono>{keyId}</Mono>,
          }}
        />
        <Text c="dimmed">
          This page is for reading. The proof is the signed file, which <Mono>quietus verify</Mono> checks against the
          keys at <Mono>{location.origin}/.well-known/jwks.json</Mono>.
        </Text>
      </Panel>
    </Stack>
  );
}
