import type { Inventory } from './format.ts';

/** Reads what the format has already accepted, such as "1 day" or "35 days". */
export function parseDuration(text: string): Temporal.Duration {
  const [count, unit = ''] = text.split(' ');
  return Temporal.Duration.from({ [unit.replace(/s?$/, 's')]: Number(count) });
}

export function backupsMaxAge(inventory: Inventory): Temporal.Duration {
  return parseDuration(inventory.backups?.maxAge ?? '35 days');
}
