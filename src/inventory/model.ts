import type { Catalog, Column, Table } from '../stores/postgres/catalog.ts';
import type { Declared } from './declared.ts';
import type { IdentifierEntry, Path, RuleEntry } from './format.ts';
import type { Fragment } from './sql-text.ts';

/** A fragment with what it may read. Names are matched by spelling, which errs on the side of reading more. */
export interface Expression extends Fragment {
  readonly columns: readonly string[];
  readonly tables: readonly Table[];
  /** It goes through a view or a function, so it may read any table. */
  readonly opaque: boolean;
}

/** A column, or a place inside a JSON column. */
export interface Target {
  readonly column: Column;
  readonly path: readonly string[];
}

export interface Match extends Target {
  readonly identifier: string;
  readonly kind: IdentifierEntry['kind'];
}

export interface Link extends Target {
  readonly parentColumn: Column;
}

export interface Selection {
  readonly path: Path;
  readonly store: string;
  readonly table: Table;
  readonly matches: readonly Match[];
  readonly where?: Expression;
}

export type NewValue =
  | { readonly kind: 'null' }
  | { readonly kind: 'literal'; readonly value: string | readonly string[] }
  | { readonly kind: 'placeholder'; readonly before: string; readonly after: string; readonly length: number }
  | { readonly kind: 'sql'; readonly expression: Expression }
  /** An array or JSON value without what the rule matched in it. */
  | { readonly kind: 'without'; readonly target: Match | Link };

export interface Assignment {
  readonly column: Column;
  readonly value: NewValue;
}

export interface Recompute {
  readonly table: Table;
  readonly links: readonly Link[];
  readonly assignments: readonly Assignment[];
}

export interface Template {
  readonly store: string;
  readonly kind: 'key' | 'prefix';
  /** Equal for templates of one table that name the same objects. */
  readonly signature: string;
  readonly pieces: readonly (string | Column | Expression)[];
  readonly columns: readonly string[];
}

export interface Rule extends Selection, Pick<Declared, 'id' | 'selectionId' | 'scope'> {
  readonly action: Exclude<RuleEntry['action'], 'undecided'>;
  readonly entry: RuleEntry;
  readonly parent?: Rule;
  readonly links: readonly Link[];
  readonly assignments: readonly Assignment[];
  readonly recomputes: readonly Recompute[];
  readonly templates: readonly Template[];
  readonly age?: { readonly after: Expression; readonly maxAge: string };
}

export interface Identifier extends Selection {
  readonly name: string;
  readonly kind: IdentifierEntry['kind'];
  readonly source: Target | Expression;
}

export interface SubjectTable {
  readonly store: string;
  readonly table: Table;
  readonly key: Column;
  readonly witness: readonly Column[];
}

/** An inventory with every name resolved. Whatever could not be resolved is left out, and has a finding. */
export interface Model {
  readonly catalogs: ReadonlyMap<string, Catalog>;
  readonly subject?: SubjectTable;
  /** Each after those that it builds on. */
  readonly identifiers: readonly Identifier[];
  /** Parents before their children. */
  readonly rules: readonly Rule[];
  readonly retention: readonly Rule[];
  /** Tables with a rule that was left out. */
  readonly unresolved: ReadonlySet<Table>;
}

export const isLink = (target: Match | Link): target is Link => 'parentColumn' in target;

export const isExpression = (source: Target | Expression | Column | string): source is Expression =>
  typeof source !== 'string' && 'pieces' in source;

export const readsOtherRows = (expression?: Expression): boolean =>
  expression !== undefined && (expression.hasSubquery || expression.opaque);

/** The rule and its ancestors, nearest first. */
export const lineage = (rule: Rule): Rule[] => (rule.parent ? [rule, ...lineage(rule.parent)] : [rule]);

export const namesOf = (items: readonly { column: Column }[]): string[] => items.map(({ column }) => column.name);

export const identifiersOf = ({ matches, where }: Selection): string[] => [
  ...matches.map(({ identifier }) => identifier),
  ...(where?.identifiers ?? []),
];

export const sourceColumnsOf = ({ source }: Identifier): readonly string[] =>
  isExpression(source) ? source.columns : [source.column.name];

/** The rule's own SQL, other than in its recomputes. */
export function expressionsOf(rule: Rule): Expression[] {
  return [
    rule.where,
    rule.age?.after,
    ...rule.assignments.map(({ value }) => (value.kind === 'sql' ? value.expression : undefined)),
    ...rule.templates.flatMap(({ pieces }) => pieces.filter(isExpression)),
  ].filter((expression) => expression !== undefined);
}
