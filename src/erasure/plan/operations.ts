import { lineage, namesOf, type Rule, type Selection } from '../../inventory/model.ts';
import { overlap } from '../../stores/postgres/catalog.ts';

/** One thing that one rule does. A rule with objects has a `purge` beside its change to the rows. */
export interface Operation {
  readonly id: string;
  readonly kind: 'purge' | 'update' | 'delete' | 'refresh';
  readonly rule: Rule;
  /** It runs before the request is acknowledged: it revokes, or something that revokes has to wait for it. */
  readonly early: boolean;
  /**
   * For an update, the rules whose changes it applies to each row that it touches, its own among them. A row is
   * thereby written and counted once, and no rule can take away the column by which another would have found it.
   */
  readonly siblings: readonly Rule[];
}

export const revokes = (rule: Rule): boolean => lineage(rule).some(({ entry }) => entry.revoke);

export const writes = ({ kind }: Operation): boolean => kind === 'update' || kind === 'delete';

/** Whether the operation deletes rows, or may rewrite one of these columns. */
export function disturbs({ kind, siblings }: Operation, columns: readonly string[]): boolean {
  return (
    kind === 'delete' || siblings.some(({ assignments }) => namesOf(assignments).some((name) => columns.includes(name)))
  );
}

/** An update leaves alone the rows that a delete will take, unless that would delay a revocation. */
export function yieldsTo(update: Operation, other: Operation): boolean {
  return other.kind === 'delete' && overlap(update.rule.table, other.rule.table) && (other.early || !update.early);
}

/** The columns of its own table by which a rule or an identifier finds its rows. */
export function findingColumns(selection: Selection & Partial<Pick<Rule, 'links' | 'age'>>): string[] {
  const { matches, links = [], where, age } = selection;
  return [...namesOf([...matches, ...links]), ...(where?.columns ?? []), ...(age?.after.columns ?? [])];
}

export const parentColumnsOf = ({ links }: Pick<Rule, 'links'>): string[] =>
  links.map(({ parentColumn }) => parentColumn.name);

function kindsOf(rule: Rule): Operation['kind'][] {
  const { action, assignments, templates } = rule;
  const own =
    action === 'delete' || action === 'refresh' ? [action] : assignments.length > 0 ? (['update'] as const) : [];
  return templates.length > 0 ? ['purge', ...own] : [...own];
}

const precedence = ['unlink', 'redact', 'retain'];

/** `promoted` holds the IDs of operations that are early although their rule does not revoke. */
export function operationsOf(rules: readonly Rule[], promoted: ReadonlySet<string>): Operation[] {
  const isEarly = (rule: Rule, kind: string): boolean => revokes(rule) || promoted.has(`${rule.id}:${kind}`);
  const updating = Map.groupBy(
    rules
      .filter((rule) => kindsOf(rule).includes('update'))
      .toSorted((a, b) => precedence.indexOf(a.action) - precedence.indexOf(b.action) || a.id.localeCompare(b.id)),
    ({ table }) => table,
  );
  return rules.flatMap((rule) =>
    kindsOf(rule).map((kind) => {
      const early = isEarly(rule, kind);
      const siblings =
        kind === 'update' ? updating.get(rule.table)!.filter((other) => isEarly(other, kind) === early) : [];
      return { id: `${rule.id}:${kind}`, kind, rule, early, siblings };
    }),
  );
}
