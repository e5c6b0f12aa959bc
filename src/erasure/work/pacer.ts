import { overlap } from '../../stores/postgres/catalog.ts';
import type { Operation } from '../plan/operations.ts';
import type { Plan } from '../plan/plan.ts';

const targetMs = 50;
const maxRows = 50_000;
const maxGrowth = 4;

/** Rows that set off triggers or foreign key checks may each be a thousand times dearer than plain ones. */
export function firstBatchRows({ model }: Plan, { kind, rule: { table, store } }: Operation): number {
  if (kind === 'purge') return 5000;
  const isReferred =
    kind === 'delete' && model.catalogs.get(store)?.foreignKeys.some(({ target }) => overlap(target, table));
  return table.hasTriggers ? 20 : isReferred ? 100 : 500;
}

/** Sizes batches by what one more row costs, so that a fixed cost cannot shrink them to nothing. */
export class Pacer {
  #rows: number;
  readonly #targetMs: number;
  /** The latest batch of each power of two. */
  readonly #seen = new Map<number, { rows: number; elapsedMs: number }>();

  constructor(rows: number, scale = 1) {
    this.#rows = Math.min(maxRows, rows * scale);
    this.#targetMs = targetMs * scale;
  }

  get rows(): number {
    return this.#rows;
  }

  observe(rows: number, elapsedMs: number): void {
    if (rows === 0) return;
    this.#seen.set(Math.floor(Math.log2(rows)), { rows, elapsedMs });
    const distance = (other: { rows: number }): number => Math.abs(Math.log2(other.rows / rows));
    const far = [...this.#seen.values()].filter((other) => distance(other) >= 1);
    const other = far.toSorted((a, b) => a.rows - b.rows)[0] ?? { rows: 0, elapsedMs: 0 };
    const msPerRow = Math.max(0, (elapsedMs - other.elapsedMs) / (rows - other.rows));
    const ceiling = Math.min(maxRows, Math.max(this.#rows, rows * maxGrowth));
    this.#rows = Math.max(1, Math.min(ceiling, Math.floor(this.#targetMs / msPerRow)));
  }

  shrink(): void {
    this.#rows = Math.ceil(this.#rows / maxGrowth);
  }
}
