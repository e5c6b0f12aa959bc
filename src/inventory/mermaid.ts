import { defaultStore, parentColumnOf, scopeRules, type Declared } from './declared.ts';
import type { InventoryFile, RuleEntry } from './format.ts';
import { readFragment } from './sql-text.ts';

/** Mermaid reads quotes, HTML, Markdown and directives inside a label, so all but plain characters become entities. */
const label = (text: string): string =>
  `"${text.replaceAll(/[^\p{L}\p{N} _.,-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;

const arrow = (from: string, text: string, to: string): string => `  ${from} -->|${label(text)}| ${to}`;

/** The identifiers, the rules of each scope and the object stores, with an arrow for each way that one leads to another. */
export function mermaidOf(file: InventoryFile): string {
  const ids = new Map<string, string>();
  const idOf = (kind: string, name: string): string => ids.getOrInsert(`${kind} ${name}`, `n${ids.size}`);
  const inputs = (
    { match = {}, where = '' }: Pick<RuleEntry, 'match' | 'where'>,
    to: string,
    parent?: Declared,
  ): string[] => [
    ...Object.entries(match).map(([column, source]) =>
      arrow(parent && parentColumnOf(source) ? idOf('rule', parent.id) : idOf('identifier', source), column, to),
    ),
    ...readFragment(where).identifiers.map((name) => arrow(idOf('identifier', name), 'where', to)),
  ];
  const rules = scopeRules(file);
  const ruleNode = ({ id, entry, store, table }: Declared): string =>
    `    ${idOf('rule', id)}[${label(`${entry.action} ${table}${store === defaultStore ? '' : ` in ${store}`}`)}]`;
  const lines = [
    'flowchart LR',
    `  ${idOf('identifier', 'subject')}([${label(`${file.subject.table}.${file.subject.key}`)}])`,
    ...Object.entries(file.identifiers ?? {}).flatMap(([name, entry]) => [
      `  ${idOf('identifier', name)}([${label(name)}])`,
      ...inputs(entry, idOf('identifier', name)),
    ]),
    ...Object.entries(file.stores ?? {})
      .filter(([, { type }]) => type !== 'postgres')
      .map(([name]) => `  ${idOf('store', name)}[(${label(name)})]`),
    ...[...Map.groupBy(rules, ({ scope }) => scope)].flatMap(([scope, members]) => [
      `  subgraph ${idOf('scope', scope)}[${label(scope)}]`,
      ...members.map(ruleNode),
      '  end',
    ]),
    ...rules.flatMap(({ id, entry, parent }) => [
      ...inputs(entry, idOf('rule', id), parent),
      ...[...new Set(entry.objects?.map(({ store }) => store))].map((store) =>
        arrow(idOf('rule', id), 'purge', idOf('store', store)),
      ),
    ]),
  ];
  return lines.join('\n');
}
