import type { ApiKey, ApiKeyList, NewApiKey, StaffList, StaffMember } from '../api/schemas/staff.ts';
import { path, request } from './client.ts';
import { day, print, table, type Output } from './output.ts';

interface StaffOptions extends Output {
  readonly name: string;
  readonly can: string[];
  readonly asOwner?: boolean;
}

export async function listStaff(output: Output): Promise<void> {
  const answer = await request<StaffList>('administrator', '/admin/staff');
  const rows = answer.staff.map(({ id, name, oidcSubject, active, capabilities }) => [
    id,
    name,
    oidcSubject,
    active ? capabilities.join(', ') : 'revoked',
  ]);
  print(output, answer, table([['STAFF', 'NAME', 'SUB', 'CAPABILITIES'], ...rows]));
}

async function addAsOwner(entry: {
  oidcSubject: string;
  name: string;
  capabilities: string[];
}): Promise<{ id: string }> {
  const [{ readVariables }, { putStaffAsOwner }] = await Promise.all([
    import('../settings.ts'),
    import('../control/owner.ts'),
  ]);
  const read = readVariables(process.env, ['QUIETUS_OWNER_DATABASE_URL', 'QUIETUS_OIDC_ISSUER']);
  return {
    id: await putStaffAsOwner(read.QUIETUS_OWNER_DATABASE_URL, { issuer: read.QUIETUS_OIDC_ISSUER, ...entry }),
    ...entry,
  };
}

export async function addStaff(oidcSubject: string, options: StaffOptions): Promise<void> {
  const entry = { oidcSubject, name: options.name, capabilities: [...new Set(options.can)] };
  const member = await (options.asOwner
    ? addAsOwner(entry)
    : request<StaffMember>('administrator', '/admin/staff', entry));
  print(options, member, `${entry.name} (${member.id}) can now: ${entry.capabilities.join(', ')}.`);
}

export async function revokeStaff(id: string, output: Output): Promise<void> {
  const member = await request<StaffMember>('administrator', path`/admin/staff/${id}/revoke`, {});
  print(output, member, `${member.name} is revoked.`);
}

export async function listKeys(output: Output): Promise<void> {
  const answer = await request<ApiKeyList>('administrator', '/admin/keys');
  const rows = answer.keys.map(({ id, name, createdAt, revokedAt }) => [
    id,
    name,
    day(createdAt),
    revokedAt ? day(revokedAt) : '',
  ]);
  print(output, answer, table([['KEY', 'NAME', 'CREATED', 'REVOKED'], ...rows]));
}

export async function addKey(name: string, output: Output): Promise<void> {
  const key = await request<NewApiKey>('administrator', '/admin/keys', { name });
  print(output, key, `Key ${key.id} is added. Store its secret now, since it is not shown again:\n${key.secret}`);
}

export async function revokeKey(id: string, output: Output): Promise<void> {
  const key = await request<ApiKey>('administrator', path`/admin/keys/${id}/revoke`, {});
  print(output, key, `The key ${key.name} is revoked.`);
}
