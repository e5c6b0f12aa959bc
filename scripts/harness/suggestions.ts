import { parseDocument, visit } from 'yaml';
import type { InventoryFile } from '../../src/inventory/format.ts';

/** Answers a draft as someone who agrees with every suggestion, and ignores the tables that have none. */
export function acceptSuggestions(source: string): string {
  const suggestion = /(Suggested:[\s#]+(\w+)\.\s+(?:[^#\n]*\n)*?[^#\n]*action: )undecided/g;
  const document = parseDocument(source.replaceAll(suggestion, '$1$2'));
  const unanswered: string[] = [];
  visit(document, {
    Map(_, rule) {
      if (rule.get('action') !== 'undecided') return undefined;
      unanswered.push(String(rule.get('table')));
      return visit.REMOVE;
    },
  });
  for (const table of unanswered) document.setIn(['ignore', table], 'Not about our users');
  for (const [name, { rules }] of Object.entries((document.toJS() as InventoryFile).scopes)) {
    if (rules.length === 0) document.deleteIn(['scopes', name]);
  }
  return document.toString();
}
