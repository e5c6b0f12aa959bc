import { handlingDomains } from '../../src/inventory/format.ts';

export function sevenTasks() {
  return handlingDomains.map((domain): Record<string, string> => ({
    domain,
    systemScope: `Everything under ${domain}`,
    policyRef: `policies/${domain}`,
    evidenceRef: `tickets/${domain}`,
    evidenceSha256: '5e'.repeat(32),
    outcome: 'documented_erasure',
  }));
}
