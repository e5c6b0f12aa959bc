import { createContext, use } from 'react';
import type { StaffMember } from '../../api/schemas/staff.ts';

export type Capability = StaffMember['capabilities'][number];

export const StaffContext = createContext<StaffMember | null>(null);

/** The signed-in staff member. `can` only decides what a page offers: the API decides what is allowed. */
export function useStaff(): StaffMember & { can(this: void, capability: Capability): boolean } {
  const staff = use(StaffContext)!;
  return { ...staff, can: (capability) => staff.capabilities.includes(capability) };
}
