import type { Report } from '../api/schemas/erasures.ts';
import { day, paragraphs, table } from './output.ts';

type Scope = Report['scopes'][number];
type Handling = NonNullable<Report['handling']>;

const verbs = { delete: 'deleted', redact: 'redacted', unlink: 'unlinked', retain: 'retained', refresh: 'refreshed' };

const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

export function rulesText(rules: Scope['rules'], none = 'nothing found'): string {
  const rows = rules
    .filter(({ rows: changed, objectsPurged, objectsShared }) => changed + objectsPurged + objectsShared > 0)
    .map(({ table: name, action, rows: changed, objectsPurged, objectsShared, basis, retainedUntil }) => {
      const notes = [
        objectsPurged > 0 && `${count(objectsPurged, 'object')} purged`,
        objectsShared > 0 && `${count(objectsShared, 'object')} kept as shared`,
        basis,
        retainedUntil && `until ${day(retainedUntil)}`,
      ];
      return [name, count(changed, 'row'), verbs[action], notes.filter(Boolean).join('; ')];
    });
  return rows.length > 0 ? table(rows, '  ') : `  ${none}`;
}

export const droppedText = 'dropped by a newer inventory, and not read back';

export function uncountedText(executions: number): string | false {
  return executions > 0 && `The counts of ${count(executions, 'execution')} could not be read, and are left out.`;
}

function scopeText({ name, status, readBackAt, rules }: Scope): string {
  const unread = status === 'dropped' ? droppedText : 'not yet read back';
  return `${name}: ${readBackAt ? `read back clean at ${readBackAt}` : unread}\n${rulesText(rules, readBackAt ? undefined : 'nothing changed')}`;
}

export function outsideText(outside: readonly string[]): string | false {
  const rows = outside.map((line) => [line]);
  return rows.length > 0 && `Outside Quietus's reach:\n${table(rows, '  ')}`;
}

export function outcomesText({ proposer, reviewer, tasks }: Omit<Handling, 'manifestChecksum'>): string {
  const rows = tasks.map(({ domain, outcome, reviewBy }) => [
    domain,
    outcome,
    reviewBy ? `review by ${day(reviewBy)}` : '',
  ]);
  return `Proposed by ${proposer.name}, and reviewed by ${reviewer.name}:\n${table(rows, '  ')}`;
}

export function reportText({
  id,
  status,
  scopes,
  uncountedExecutions,
  rulings,
  outside,
  handling,
  meaning,
}: Report): string {
  return paragraphs(
    `Case ${id} is ${status.replace('_', ' ')}.`,
    ...scopes.map((scope) => scopeText(scope)),
    uncountedText(uncountedExecutions),
    rulings.length > 0 &&
      `Rulings by two staff members:\n${table(
        rulings.map(({ decision, concerns, kind, reason }) => [decision, count(concerns, kind), reason]),
        '  ',
      )}`,
    outsideText(outside),
    handling && outcomesText(handling),
    status === 'awaiting_review' &&
      'It completes once an operator has proposed the handling of the other systems, and a second person has reviewed it.',
    handling && meaning,
  );
}
