import { isJson, type Catalog, type Column, type Table } from '../stores/postgres/catalog.ts';
import { parentColumnOf } from './declared.ts';
import type { InventoryFile, Path, RuleEntry, ValueEntry } from './format.ts';
import type { Assignment, Expression, Link, Match, NewValue, Target, Template } from './model.ts';
import { suggest, type Finding } from './problem.ts';
import { readFragment } from './sql-text.ts';

const maxTokenLength = 32;

/** Resolves names within one table, and reports those that are not there. */
export class Resolver {
  readonly table: Table;
  readonly #catalog: Catalog;
  readonly #findings: Finding[];

  constructor(catalog: Catalog, table: Table, findings: Finding[]) {
    this.table = table;
    this.#catalog = catalog;
    this.#findings = findings;
  }

  static of(catalog: Catalog, name: string, path: Path, findings: Finding[]): Resolver | undefined {
    const table = catalog.byName.get(name);
    if (table) return new Resolver(catalog, table, findings);
    const labels = catalog.tables.map(({ label }) => label);
    const remedy = suggest(name, labels, 'Spell it as the catalog does, or mark the rule `optional`.');
    findings.push({ path, weight: 'harm', message: `There is no table named ${name}.`, remedy });
    return undefined;
  }

  refuse(path: Path, message: string, remedy: string): void {
    this.#findings.push({ path, weight: 'harm', message, remedy, tables: [this.table.label] });
  }

  column(name: string, path: Path): Column | undefined {
    const { columns, label } = this.table;
    const column = columns.get(name);
    if (!column) {
      this.refuse(
        path,
        `${label} has no column named ${name}.`,
        suggest(name, columns.keys(), 'Spell it as the catalog does.'),
      );
    }
    return column;
  }

  target(name: string, path: Path): Target | undefined {
    const segments = name.split('.');
    const length = segments.findLastIndex((_, end) => this.table.columns.has(segments.slice(0, end + 1).join('.'))) + 1;
    const column = this.column(segments.slice(0, length || 1).join('.'), path);
    if (!column) return undefined;
    if (length === segments.length || isJson(column)) return { column, path: segments.slice(length) };
    this.refuse(
      path,
      `${this.table.label}.${column.name} is not JSON, so ${name} reaches nothing.`,
      'Name the column alone.',
    );
    return undefined;
  }

  expression(text: string): Expression {
    const fragment = readFragment(text);
    const { words, calls, hasSubquery } = fragment;
    const tables = hasSubquery ? this.#catalog.tables.filter(({ name }) => words.has(name)) : [];
    const wholeRow = words.has(this.table.name) && !this.table.columns.has(this.table.name);
    return {
      ...fragment,
      columns: [...this.table.columns.keys()].filter((name) => wholeRow || words.has(name)),
      tables,
      opaque: !calls.isDisjointFrom(this.#catalog.readingFunctions) || tables.some(({ kind }) => kind === 'view'),
    };
  }

  matches(file: InventoryFile, match: RuleEntry['match'] = {}, path: Path): Match[] {
    return Object.entries(match).flatMap(([name, identifier]) => {
      const target = parentColumnOf(identifier) === undefined && this.target(name, [...path, 'match', name]);
      return target ? [{ ...target, identifier, kind: file.identifiers?.[identifier]?.kind ?? 'id' }] : [];
    });
  }

  links(parent: Resolver | undefined, match: RuleEntry['match'] = {}, path: Path): Link[] {
    return Object.entries(match).flatMap(([name, source]) => {
      const [at, parentName] = [[...path, 'match', name], parentColumnOf(source)];
      if (parentName === undefined) return [];
      const [target, parentColumn] = [this.target(name, at), parent?.column(parentName, at)];
      return target && parentColumn ? [{ ...target, parentColumn }] : [];
    });
  }

  assignments(set: RuleEntry['set'] = {}, path: Path): Assignment[] {
    return Object.entries(set).flatMap(([name, entry]) => {
      const column = this.column(name, [...path, 'set', name]);
      return column ? [{ column, value: this.#newValue(column, entry) }] : [];
    });
  }

  #newValue(column: Column, entry: ValueEntry): NewValue {
    if (entry === null) return { kind: 'null' };
    if (typeof entry !== 'object') return { kind: 'literal', value: String(entry) };
    if (Array.isArray(entry))
      return { kind: 'literal', value: column.base.element ? entry.map(String) : JSON.stringify(entry) };
    if ('sql' in entry) return { kind: 'sql', expression: this.expression(entry.sql) };
    if (!('placeholder' in entry)) return { kind: 'literal', value: '{}' };
    const [before = '', after = ''] = entry.placeholder.split('{}');
    const room = (column.maxLength ?? Infinity) - Array.from(before + after).length;
    return { kind: 'placeholder', before, after, length: Math.min(maxTokenLength, room) };
  }

  templates(objects: RuleEntry['objects'] = [], path: Path): Template[] {
    return objects.map(({ store, key, prefix }, index): Template => {
      const form = key ?? prefix ?? '';
      const common = { store, kind: key ? 'key' : 'prefix', signature: JSON.stringify([store, key, prefix]) } as const;
      if (typeof form !== 'string') {
        const expression = this.expression(form.sql);
        return { ...common, pieces: [expression], columns: expression.columns };
      }
      const texts = form.split(/\{([^{}]+)\}/);
      const pieces = texts.map((text, at) =>
        at % 2 ? (this.#templateColumn(text, [...path, 'objects', index]) ?? '') : text,
      );
      return { ...common, pieces, columns: texts.filter((_, at) => at % 2) };
    });
  }

  #templateColumn(name: string, path: Path): Column | undefined {
    const column = this.column(name, path);
    if (column && (column.base.element || isJson(column))) {
      this.refuse(path, `${this.table.label}.${name} holds more than one value.`, 'Use { sql } to make one key of it.');
    }
    return column;
  }
}
