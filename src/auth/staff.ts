import type { Control, Row } from '../control/control.ts';

export type Capability = Row<'StaffRole'>['capability'];
export type Staff = Row<'Staff'> & { capabilities: Capability[] };

function withCapabilities({ roles, ...member }: Row<'Staff'> & { roles: Row<'StaffRole'>[] }): Staff {
  return { ...member, capabilities: roles.map(({ capability }) => capability).toSorted() };
}

export async function findActiveStaff({ models }: Control, issuer: string, oidcSubject: string): Promise<Staff | null> {
  const member = await models.Staff.include('roles').first({ issuer, oidcSubject, active: true });
  return member && withCapabilities(member);
}

export async function listStaff({ models }: Control): Promise<Staff[]> {
  const members = await models.Staff.include('roles')
    .orderBy((member) => member.name.asc())
    .all();
  return members.map(withCapabilities);
}
