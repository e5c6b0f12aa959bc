import type { ReactNode } from 'react';
import { Subject } from '../shared/case-columns.tsx';
import { Facts, Listing, Mono } from '../shared/facts.tsx';
import { count, exactMoment, words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import type { Signable } from './manifest.ts';

export function changedRows({ manifest }: Signable): number {
  const rules = manifest.ownedExecution.scopes.flatMap((scope) => scope.rules);
  return rules.reduce((sum, { action, rows }) => sum + (action === 'retain' ? 0 : rows), 0);
}

/** The eighth domain, which nobody declares, and the manifest that binds it to the other seven. */
export function OwnedExecution({ of }: { of: Signable }): ReactNode {
  const { identity, execution, scopes, rulings, inventoryChecksum } = of.manifest.ownedExecution;
  return (
    <Panel title="What Quietus erased itself">
      <Facts
        of={{
          Case: <Mono>{of.case.id}</Mono>,
          Subject: <Subject of={of.case} />,
          Identity: `${identity.method}, ${identity.reference} (vouched for by ${identity.vouchedBy === 'staff' ? 'two staff members' : 'the application'})`,
          Execution: `No. ${execution.number} changed ${count(changedRows(of), 'row')} in ${count(scopes.length, 'scope')}, read back ${exactMoment(execution.verifiedAt)}`,
          Rulings: rulings.map(({ kind, decision, reason }) => `${words(decision)} ${kind}: ${reason}`).join('\n'),
          Inventory: <Mono>{inventoryChecksum}</Mono>,
          'Manifest checksum': <Mono>{of.proposal.manifestChecksum}</Mono>,
        }}
      />
      <details open>
        <summary>The manifest</summary>
        <Listing label="The manifest">{of.proposal.manifest}</Listing>
      </details>
    </Panel>
  );
}
