import type { CaseDetail } from '../../api/schemas/cases.ts';
import { post } from '../api/client.ts';

export interface CaseProps {
  of: CaseDetail;
}

export function command({ id }: CaseDetail, action: string, body?: object): Promise<unknown> {
  // These two are the application's routes as well.
  const base = action === 'resume' || action === 'cancel' ? '/v1/erasures' : '/admin/cases';
  return post(`${base}/${id}/${action}`, body);
}
