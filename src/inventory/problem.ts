import { closest, distance } from 'fastest-levenshtein';
import type { Path } from './format.ts';

export interface Problem {
  readonly line: number;
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly remedy: string;
}

/** A problem before it has a line. A `harm` stops an execution before any write, and a `gap` after the known scopes. */
export interface Finding {
  readonly path: Path;
  readonly weight: 'harm' | 'gap' | 'advice';
  readonly message: string;
  readonly remedy: string;
  /** The tables on which it is unsafe to act, as the inventory would spell them. */
  readonly tables?: readonly string[];
}

export class InvalidInventory extends Error {
  override readonly name = 'InvalidInventory';
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[], file = 'inventory') {
    super(formatProblems(file, problems));
    this.problems = problems;
  }
}

/** For a fault after which nothing more can be read. */
export const refusal = (message: string, remedy: string, line = 1): InvalidInventory =>
  new InvalidInventory([{ line, severity: 'error', message, remedy }]);

export function locate(findings: readonly Finding[], lineOf: (path: Path) => number): Problem[] {
  const problems = findings.map(({ path, weight, message, remedy }): Problem => ({
    line: lineOf(path),
    severity: weight === 'advice' ? 'warning' : 'error',
    message,
    remedy,
  }));
  const distinct = new Map(problems.map((problem) => [`${problem.line} ${problem.message}`, problem]));
  return [...distinct.values()].toSorted((a, b) => a.line - b.line);
}

export function formatProblems(file: string, problems: readonly Problem[]): string {
  return problems
    .map(({ line, severity, message, remedy }) => {
      const place = `${file}:${line}  `;
      return `${place}${severity === 'warning' ? 'warning: ' : ''}${message}\n${' '.repeat(place.length)}${remedy}`;
    })
    .join('\n');
}

export function suggest(wrong: string, candidates: Iterable<string>, otherwise: string): string {
  const byLowerCase = new Map([...candidates].map((name) => [name.toLowerCase(), name]));
  if (byLowerCase.size === 0) return otherwise;
  const nearest = closest(wrong.toLowerCase(), [...byLowerCase.keys()]);
  const near = distance(wrong.toLowerCase(), nearest) <= Math.max(2, wrong.length / 2);
  return near ? `Did you mean ${byLowerCase.get(nearest)}?` : otherwise;
}
