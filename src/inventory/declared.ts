import { digestOf } from './checksum.ts';
import type { InventoryFile, Path, RetentionEntry, RuleEntry } from './format.ts';

/** One rule for one table, as the file declares it: lists of tables and nesting are unfolded. */
export interface Declared {
  /** Depends on what the rule says, not on where it stands. */
  readonly id: string;
  /** Depends only on which rows the rule matches, so what was decided about them outlasts other edits. */
  readonly selectionId: string;
  readonly path: Path;
  readonly scope: string;
  readonly store: string;
  readonly table: string;
  readonly entry: RuleEntry;
  readonly parent?: Declared;
  readonly age?: Pick<RetentionEntry, 'after' | 'maxAge'>;
}

export const defaultStore = 'app';

/** The column of the parent that a match such as `parent.id` names. */
export function parentColumnOf(source: string): string | undefined {
  return source.startsWith('parent.') ? source.slice('parent.'.length) : undefined;
}

function* unfold(entry: RuleEntry, at: Pick<Declared, 'path' | 'scope' | 'parent' | 'age'>): Generator<Declared> {
  const { children = [], ...own } = entry;
  for (const table of [entry.table].flat()) {
    const id = digestOf({ ...own, table, scope: at.scope, parent: at.parent?.id, age: at.age }).slice(0, 12);
    const selectionId = digestOf({ table, match: own.match, where: own.where, parent: at.parent?.selectionId }).slice(
      0,
      12,
    );
    const declared: Declared = {
      ...at,
      id,
      selectionId,
      table,
      entry,
      store: entry.store ?? at.parent?.store ?? defaultStore,
    };
    yield declared;
    for (const [index, child] of children.entries()) {
      yield* unfold(child, { path: [...at.path, 'children', index], scope: at.scope, parent: declared });
    }
  }
}

/** Two rules that differ only in their children are one rule with the children of both. */
function distinct(rules: Declared[]): Declared[] {
  const first = new Map<string, Declared>();
  for (const rule of rules) if (!first.has(rule.id)) first.set(rule.id, rule);
  return [...first.values()];
}

// Each look at a running case asks for them, and their IDs are digests.
const knownRules = new WeakMap<InventoryFile['scopes'], readonly Declared[]>();

/** Parents come before their children. */
export function scopeRules(file: InventoryFile): readonly Declared[] {
  return knownRules.getOrInsertComputed(file.scopes, () =>
    distinct(
      Object.entries(file.scopes).flatMap(([scope, { rules }]) =>
        rules.flatMap((entry, index) => [...unfold(entry, { path: ['scopes', scope, 'rules', index], scope })]),
      ),
    ),
  );
}

export function retentionRules(file: InventoryFile): Declared[] {
  return distinct(
    (file.retention ?? []).flatMap(({ after, maxAge, ...entry }, index) => [
      ...unfold(
        { ...entry, action: entry.set ? 'redact' : 'delete' },
        { path: ['retention', index], scope: 'retention', age: { after, maxAge } },
      ),
    ]),
  );
}
