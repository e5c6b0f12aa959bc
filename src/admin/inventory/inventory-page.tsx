import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { InventoryDetail, InventoryList } from '../../api/schemas/inventories.ts';
import { useResource } from '../api/use-resource.ts';
import { Facts, Listing, Mono } from '../shared/facts.tsx';
import { moment } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { OutsideList } from '../shared/outside-list.tsx';
import { Page, Panel } from '../shared/page.tsx';
import { useStaff } from '../shell/staff.ts';
import { Changes } from './changes.tsx';
import { ProposeInventory } from './propose-inventory.tsx';
import { ScopeMap } from './scope-map.tsx';
import { InventoryTag, Versions, versionName } from './versions.tsx';

function Inventory({ inventory }: { inventory: InventoryDetail }): ReactNode {
  const { checksum, proposedBy, proposedAt, approvedBy, frozenAt, outside, source, version } = inventory;
  return (
    <>
      <Panel title={versionName(inventory)} aside={<InventoryTag of={inventory} />}>
        <Facts
          of={{
            Proposed: `${proposedBy.name}, ${moment(proposedAt)}`,
            Frozen: frozenAt && `${approvedBy?.name}, ${moment(frozenAt)}`,
            Checksum: <Mono>{checksum}</Mono>,
          }}
        />
        <details>
          <summary>The file</summary>
          <Listing label="The file">{source}</Listing>
        </details>
      </Panel>
      {version !== 1 && <Changes inventory={inventory} />}
      <ScopeMap scopes={inventory.scopes} />
      {outside.length > 0 && (
        <Panel title="Out of reach">
          <OutsideList outside={outside} />
        </Panel>
      )}
    </>
  );
}

export function InventoryPage(): ReactNode {
  const { can } = useStaff();
  const { inventoryId = 'current' } = useParams();
  const shown = useResource<InventoryDetail>(`/admin/inventories/${encodeURIComponent(inventoryId)}`);
  const all = useResource<InventoryList>('/admin/inventories');
  return (
    <Page
      title="Inventory"
      lead="Where a person's data lives, and what an erasure does to it."
      actions={can('operate') && <ProposeInventory />}
    >
      <div className="columns">
        <Stack>
          <Loaded query={shown}>{(inventory) => <Inventory inventory={inventory} />}</Loaded>
        </Stack>
        <Panel title="Versions">
          <Loaded query={all}>
            {({ inventories }) => <Versions inventories={inventories} shownId={shown.data?.id} />}
          </Loaded>
        </Panel>
      </div>
    </Page>
  );
}
