import type { Control } from '../../control/control.ts';
import type { Person } from '../schemas/common.ts';

export function iso(at: Date): string;
export function iso(at: Date | null): string | null;
export function iso(at: Date | null): string | null {
  return at && at.toISOString();
}

export interface Names {
  (id: string): Person;
  (id: string | null): Person | null;
}

export async function staffNames({ models }: Control): Promise<Names> {
  const staff = new Map((await models.Staff.select('id', 'name').all()).map((member) => [member.id, member]));
  return ((id: string | null) => (id === null ? null : staff.get(id))) as Names;
}
