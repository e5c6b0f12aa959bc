import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  parseDocument,
  visit,
  type Node,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { Path } from '../format.ts';
import { comment, mapOf, pair, textOf } from './render.ts';

type Collection = YAMLMap | YAMLSeq;

/** Adds to YAML text in place. Writing the parsed document out again would lose the author's layout. */
export class Splicer {
  readonly #source: string;
  readonly #root: unknown;
  readonly #edits: { start: number; end: number; text: string; depth: number }[] = [];

  constructor(source: string) {
    this.#source = source.endsWith('\n') ? source : `${source}\n`;
    this.#root = parseDocument(this.#source, { stringKeys: true, uniqueKeys: false }).contents;
  }

  /** The nodes along the path, as far as it exists. */
  #trail(path: Path): unknown[] {
    const trail = [this.#root];
    for (const key of path) {
      const node = trail.at(-1);
      if (!isCollection(node) || !node.has(key)) break;
      trail.push(node.get(key, true));
    }
    return trail;
  }

  /** False where an anchor, an alias or a merge would carry an edit to other places, or hide what is there. */
  isPlain(path: Path): boolean {
    return this.#trail(path).every(
      (node) => (isCollection(node) || isScalar(node)) && !node.anchor && !(isMap(node) && node.has('<<')),
    );
  }

  #lineStart(offset: number): number {
    return this.#source.slice(0, offset).lastIndexOf('\n') + 1;
  }

  /** Where the node's own text ends, before any comment that follows it. */
  #endOf(node: unknown): number {
    if (isPair(node)) return this.#endOf(node.value ?? node.key);
    if (isCollection(node) && !node.flow) return this.#endOf(node.items.at(-1));
    return (node as Node).range![1];
  }

  /** Appends the items to the collection at the path. Only the path's last key may be missing. */
  append(path: Path, items: Collection): void {
    if (items.items.length === 0) return;
    const trail = this.#trail(path);
    const target = trail.at(-1) as Collection;
    const added = trail.length > path.length ? items : mapOf([pair(String(path.at(-1)), items)]);
    const insert = (start: number, text: string): void =>
      void this.#edits.push({ start, end: start, text, depth: trail.length });
    if (target.flow) {
      visit(added, (_, node) => {
        if (isNode(node)) Object.assign(node, { commentBefore: undefined, flow: true });
      });
      const text = textOf(added, 0)
        .slice(1, -1)
        .trim()
        .replaceAll(/\s*\n\s*/g, ' ');
      const last = target.items.at(-1);
      const isFirst = !last && !this.#edits.some(({ start }) => start === target.range![0] + 1);
      insert(last ? this.#endOf(last) : target.range![0] + 1, isFirst ? text : `, ${text}`);
      return;
    }
    const indent = ' '.repeat(target.range![0] - this.#lineStart(target.range![0]));
    insert(this.#source.indexOf('\n', this.#endOf(target) - 1) + 1, textOf(added).replaceAll(/^(?=.)/gm, indent));
  }

  /** Replaces a scalar, with a comment above its line. */
  replace(path: Path, text: string, reason: string): void {
    const [start, end] = (this.#trail(path).at(-1) as Node).range!;
    const line = this.#lineStart(start);
    const [indent] = /^ */.exec(this.#source.slice(line, start))!;
    const above = `${comment(reason).replaceAll(/^/gm, `${indent}#`)}\n`;
    this.#edits.push({ start: line, end: line, text: above, depth: 0 }, { start, end, text, depth: 0 });
  }

  toString(): string {
    const lineEnd = this.#source.includes('\r\n') ? '\r\n' : '\n';
    let [result, done] = ['', 0];
    // Nested collections end at the same place, and the innermost must be continued first.
    for (const { start, end, text } of this.#edits.toSorted((a, b) => a.start - b.start || b.depth - a.depth)) {
      result += this.#source.slice(done, start) + text.replaceAll('\n', lineEnd);
      done = end;
    }
    return result + this.#source.slice(done);
  }
}
