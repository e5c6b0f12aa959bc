import type { Task } from '../../api/schemas/handling.ts';
import type { Tone } from '../shared/tag.tsx';

export const domains: Record<Task['domain'], { label: string; covers: string }> = {
  financial_history: { label: 'Financial history', covers: 'Money taken from them, billed to them or paid to them' },
  immutable_evidence: { label: 'Immutable evidence', covers: 'Trails and approvals that must stay as written' },
  shared_records: { label: 'Shared records', covers: 'Conversations and disputes that other people are part of' },
  identities: { label: 'Identities', covers: 'Who they are to sign-in providers and profile services' },
  notifications: { label: 'Notifications', covers: 'Whatever sends them mail, texts or pushes' },
  backups_external: {
    label: 'Backups and external systems',
    covers: 'Copies kept for recovery, or held by third parties',
  },
  unclassified_storage: { label: 'Unclassified storage', covers: 'Places that the inventory does not list' },
};

export const domainLabel = (domain: string): string => domains[domain as Task['domain']].label;

export const outcomeTones: Record<Task['outcome'], Tone> = {
  unknown: 'bad',
  documented_erasure: 'good',
  documented_retention: 'warn',
};
