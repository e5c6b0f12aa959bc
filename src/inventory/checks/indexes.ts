import { isJson, overlap, type Table } from '../../stores/postgres/catalog.ts';
import { quote } from '../../stores/postgres/sql.ts';
import type { Path } from '../format.ts';
import type { Link, Match, Model, Target } from '../model.ts';
import type { Finding } from '../problem.ts';

interface WantedIndex {
  readonly method: 'btree' | 'gin';
  readonly definition: string;
  readonly isKey: (key: string) => boolean;
}

/** The index that the statement for this match can use, if there is such a thing. */
function wantedFor(target: Match | Link | Target): WantedIndex | undefined {
  const { column, path } = target;
  const name = quote(column.name);
  const isColumn = (key: string): boolean => key === column.name;
  const isEmail = 'kind' in target && target.kind === 'email';
  if (column.base.element || isJson(column)) {
    if (isEmail || column.base.name === 'json' || path.some((segment) => /^\d+$/.test(segment))) return undefined;
    return {
      method: 'gin',
      definition: `USING gin (${name}${isJson(column) ? ' jsonb_path_ops' : ''})`,
      isKey: isColumn,
    };
  }
  if (!isEmail) return { method: 'btree', definition: `(${name})`, isKey: isColumn };
  const isKey = (key: string): boolean =>
    /^lower\((?:btrim\(|TRIM\(BOTH FROM )"?(.*?)"?(?:::text)?\)\)$/.exec(key)?.[1] === column.name;
  return { method: 'btree', definition: `(lower(btrim(${name})))`, isKey };
}

function serves(table: Table, { method, isKey }: WantedIndex): boolean {
  const own = table.indexes.some(
    (index) =>
      (!index.predicate || index.predicate.endsWith('IS NOT NULL)')) &&
      (method === 'gin'
        ? index.method === 'gin' && index.keys.some(isKey)
        : index.method !== 'gin' && isKey(index.keys[0]!)),
  );
  return own || table.kind === 'partitioned';
}

function* advise(table: Table, targets: readonly Target[], path: Path, reason: string): Generator<Finding> {
  const wanted = targets.map(wantedFor).filter((index) => index !== undefined);
  if (wanted.length === 0 || table.kind === 'view' || table.kind === 'foreign table') return;
  // CONCURRENTLY works on one partition at a time.
  for (const member of [table, ...table.descendants]) {
    if (wanted.some((index) => serves(member, index))) continue;
    yield {
      path,
      weight: 'advice',
      message: `${member.label}.${targets[0]!.column.name} has no usable index, so ${reason}.`,
      remedy: `CREATE INDEX CONCURRENTLY ON ${member.sqlName} ${wanted[0]!.definition};`,
    };
  }
}

function* adviseAll(model: Model): Generator<Finding> {
  const scan = 'each erasure reads the whole table';
  for (const { table, matches, source, kind, path } of model.identifiers) {
    yield* advise(table, matches, path, scan);
    // The test for a shared value looks it up in its own column.
    if ('column' in source) yield* advise(table, [{ ...source, kind } as Match], path, scan);
  }
  for (const rule of [...model.rules, ...model.retention]) {
    yield* advise(rule.table, [...rule.matches, ...rule.links], rule.path, scan);
    for (const { table, links } of rule.recomputes) yield* advise(table, links, rule.path, scan);
    if (rule.action !== 'delete') continue;
    for (const key of model.catalogs.get(rule.store)?.foreignKeys.filter(({ target }) => overlap(target, rule.table)) ??
      []) {
      const targets = key.columns.map((name) => ({ column: key.table.columns.get(name)!, path: [] }));
      yield* advise(key.table, targets, rule.path, `each row deleted from ${key.target.label} reads the whole table`);
    }
  }
}

export function checkIndexes(model: Model): Finding[] {
  return [...Map.groupBy(adviseAll(model), ({ remedy }) => remedy).values()].map(([first]) => first!);
}
