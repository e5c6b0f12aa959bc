import { defaultStore, parentColumnOf, retentionRules, scopeRules, type Declared } from './declared.ts';
import type { IdentifierEntry, InventoryFile, Path, RuleEntry } from './format.ts';
import { suggest, type Finding } from './problem.ts';
import { readFragment } from './sql-text.ts';

type Findings = Generator<Finding>;

const wrong = (path: Path, message: string, remedy: string): Finding => ({ path, weight: 'harm', message, remedy });

const everyAction = ['table', 'store', 'match', 'where', 'action', 'optional', 'basis'];
const changing = [...everyAction, 'revoke', 'children', 'recompute', 'objects'];
const keysOf: Record<RuleEntry['action'], readonly string[]> = {
  delete: changing,
  redact: [...changing, 'set', 'keep'],
  unlink: [...changing, 'set', 'keep'],
  retain: [...changing, 'set', 'keep'],
  undecided: [...changing, 'set', 'keep'],
  refresh: everyAction,
  block: everyAction,
};

function* checkStore(file: InventoryFile, path: Path, name: string, holds: 'tables' | 'objects'): Findings {
  const fitting = Object.entries(file.stores ?? {})
    .filter(([, { type }]) => (type === 'postgres') === (holds === 'tables'))
    .map(([store]) => store);
  if (fitting.includes(name)) return;
  yield wrong(path, `There is no store of ${holds} named ${name}.`, suggest(name, fitting, 'Add it under `stores`.'));
}

function* checkIdentifierName(file: InventoryFile, path: Path, name: string): Findings {
  const names = ['subject', ...Object.keys(file.identifiers ?? {})];
  if (names.includes(name)) return;
  yield wrong(path, `There is no identifier named ${name}.`, suggest(name, names, `Use one of: ${names.join(', ')}.`));
}

function* checkSql(file: InventoryFile, path: Path, text: string | undefined, mayBind: boolean): Findings {
  if (text === undefined) return;
  const { flaw, identifiers } = readFragment(text);
  if (flaw) yield wrong(path, `This is not one SQL expression: ${flaw}.`, 'Mend the SQL.');
  for (const name of identifiers) {
    if (mayBind) yield* checkIdentifierName(file, path, name);
    else yield wrong(path, `:${name} cannot be bound here.`, "Only a scope's rules and identifiers know a subject.");
  }
}

const sqlOf = (value: unknown): string | undefined =>
  typeof value === 'object' && value !== null && 'sql' in value ? String(value.sql) : undefined;

function identifiersUsed({ match = {}, where = '' }: Pick<RuleEntry, 'match' | 'where'>): string[] {
  const matched = Object.values(match).filter((source) => parentColumnOf(source) === undefined);
  return [...matched, ...readFragment(where).identifiers];
}

function* checkMatch(file: InventoryFile, { entry, path, parent, age, table }: Declared): Findings {
  const sources = Object.entries(entry.match ?? {});
  const linked = sources.some(([, source]) => parentColumnOf(source) !== undefined);
  for (const [column, source] of sources) {
    if (parentColumnOf(source) !== undefined) continue;
    if (path[0] === 'scopes') yield* checkIdentifierName(file, [...path, 'match', column], source);
    else yield wrong([...path, 'match', column], 'Retention knows no subject.', 'Match on parent.COLUMN alone.');
  }
  if (parent && !linked) {
    yield wrong(path, `The child rule for ${table} is not tied to its parent.`, 'Match a column to parent.COLUMN.');
  } else if (!parent && linked) {
    yield wrong(path, `The rule for ${table} has no parent.`, "Move it under another rule's `children`.");
  } else if (!parent && !age && entry.action !== 'undecided' && identifiersUsed(entry).length === 0) {
    yield wrong(
      path,
      `The rule for ${table} would match everyone's rows.`,
      'Add a `match`, or use :identifier in `where`.',
    );
  }
}

function* checkAction({ entry, path, table }: Declared): Findings {
  const { action } = entry;
  for (const key of Object.keys(entry).filter((name) => !keysOf[action].includes(name))) {
    yield wrong([...path, key], `A ${action} rule takes no \`${key}\`.`, 'Remove it, or choose another action.');
  }
  const sets = Object.keys(entry.set ?? {}).length > 0;
  if (action === 'undecided') {
    yield wrong(
      [...path, 'action'],
      `The rule for ${table} is still undecided.`,
      'Choose delete, redact, unlink or retain, or list the table under `ignore`.',
    );
  }
  if (action === 'redact' && !sets)
    yield wrong(path, `The rule for ${table} sets nothing.`, 'Add `set`, or use `retain`.');
  if (action === 'unlink' && !sets && Object.keys(entry.match ?? {}).length === 0) {
    yield wrong(path, `The rule for ${table} has no column to unlink.`, 'Add `match` or `set`.');
  }
  if ((action === 'retain' || action === 'block') && !entry.basis) {
    yield wrong(path, `The ${action} rule for ${table} gives no reason.`, 'Add `basis`.');
  }
  if (path[0] === 'retention' && (action === 'block' || action === 'refresh')) {
    yield wrong([...path, 'action'], `Retention cannot ${action}.`, 'Use delete, redact, unlink or retain.');
  }
}

function* checkObjects(file: InventoryFile, { entry, path }: Declared): Findings {
  for (const [index, { store, key, prefix }] of (entry.objects ?? []).entries()) {
    const at = [...path, 'objects', index];
    const template = key ?? prefix;
    yield* checkStore(file, at, store, 'objects');
    yield* checkSql(file, at, sqlOf(template), false);
    if ((key === undefined) === (prefix === undefined))
      yield wrong(at, 'Objects need a `key` or a `prefix`.', 'Give exactly one.');
    if (typeof prefix === 'string' && !prefix.endsWith('/')) {
      yield wrong(at, `The prefix ${prefix} would also cover longer names.`, 'End it with /.');
    }
    if (typeof template === 'string' && !/\{[^{}]+\}/.test(template)) {
      yield wrong(at, `${template} names the same objects for everyone.`, 'Put a {column} in it.');
    }
  }
}

function* checkRule(file: InventoryFile, rule: Declared): Findings {
  const { entry, path, parent, store } = rule;
  yield* checkStore(file, [...path, 'store'], store, 'tables');
  if (parent && parent.store !== store) {
    yield wrong(
      [...path, 'store'],
      "A child rule must be in its parent's store.",
      'Capture the key as an identifier, and match on that.',
    );
  }
  yield* checkMatch(file, rule);
  yield* checkAction(rule);
  yield* checkObjects(file, rule);
  yield* checkSql(file, [...path, 'where'], entry.where, path[0] === 'scopes');
  yield* checkSql(file, [...path, 'after'], sqlOf(rule.age?.after), false);
  for (const [column, value] of Object.entries(entry.set ?? {})) {
    yield* checkSql(file, [...path, 'set', column], sqlOf(value), path[0] === 'scopes');
  }
  for (const [index, { match, set }] of (entry.recompute ?? []).entries()) {
    const at = [...path, 'recompute', index];
    const sources = Object.values(match);
    if (sources.length === 0 || sources.some((source) => parentColumnOf(source) === undefined)) {
      yield wrong(at, 'A recompute finds its rows through the changed rows.', 'Match each column to parent.COLUMN.');
    }
    if (Object.keys(set).length === 0) yield wrong(at, 'This recompute sets nothing.', 'Add a column to `set`.');
    for (const value of Object.values(set)) yield* checkSql(file, at, sqlOf(value), false);
  }
}

/** The identifiers that can be captured, each after those that it builds on. */
export function captureOrder(file: InventoryFile): [string, IdentifierEntry][] {
  const ordered = new Map<string, IdentifierEntry>();
  const entries = Object.entries(file.identifiers ?? {});
  for (let size = -1; size < ordered.size;) {
    size = ordered.size;
    for (const [name, entry] of entries) {
      if (identifiersUsed(entry).every((used) => used === 'subject' || ordered.has(used))) ordered.set(name, entry);
    }
  }
  return [...ordered];
}

function* checkIdentifiers(file: InventoryFile): Findings {
  const ordered = new Map(captureOrder(file));
  for (const [name, entry] of Object.entries(file.identifiers ?? {})) {
    const path = ['identifiers', name];
    const unknown = Object.values(entry.match ?? {}).flatMap((source) => [...checkIdentifierName(file, path, source)]);
    unknown.push(...checkSql(file, [...path, 'where'], entry.where, true));
    yield* unknown;
    yield* checkStore(file, path, entry.store ?? defaultStore, 'tables');
    yield* checkSql(file, [...path, 'sql'], entry.sql, false);
    if (name === 'subject') yield wrong(path, 'The name subject is taken by the key.', 'Choose another name.');
    if ((entry.column === undefined) === (entry.sql === undefined)) {
      yield wrong(path, `The identifier ${name} needs a \`column\` or \`sql\`.`, 'Give exactly one.');
    }
    if (identifiersUsed(entry).length === 0) {
      yield wrong(path, `The identifier ${name} would capture everyone's values.`, 'Add a `match`.');
    } else if (!ordered.has(name) && unknown.length === 0) {
      yield wrong(path, `The identifier ${name} does not lead back to the subject.`, 'Break the circle in `match`.');
    }
  }
}

/** What is wrong with the file on its own, whatever the stores hold. */
export function checkMeaning(file: InventoryFile): Finding[] {
  const empty = Object.keys(file.scopes).length === 0;
  return [
    ...(empty ? [wrong(['scopes'], 'There is no scope.', "Add one with a rule for the subject's table.")] : []),
    ...checkStore(file, ['subject'], file.subject.store ?? defaultStore, 'tables'),
    ...checkIdentifiers(file),
    ...[...scopeRules(file), ...retentionRules(file)].flatMap((rule) => [...checkRule(file, rule)]),
  ];
}
