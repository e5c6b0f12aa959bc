import { Document, isCollection, Pair, Scalar, YAMLMap, YAMLSeq, type Node } from 'yaml';
import { remainsOf } from './columns.ts';
import type { Ground, Proposal } from './proposal.ts';

const commentWidth = 100;
const factory = new Document();

/** A name from the catalog may hold a line break, which would end the comment. */
export function comment(text: string): string {
  const lines = text
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .match(new RegExp(`\\S.{0,${commentWidth}}(?= |$)|\\S+`, 'g'));
  return (lines ?? []).map((line) => ` ${line}`).join('\n');
}

export const inline = (value: unknown): Node => factory.createNode(value, { flow: true, aliasDuplicateObjects: false });

export function pair(key: string, value: unknown, reason?: string): Pair {
  return new Pair(Object.assign(new Scalar(key), { commentBefore: reason && comment(reason) }), value);
}

export const mapOf = (items: Pair[]): YAMLMap => Object.assign(new YAMLMap(), { items });

export const listOf = (items: unknown[]): YAMLSeq => Object.assign(new YAMLSeq(), { items });

export function textOf(node: Node, lineWidth = 120): string {
  const document = new Document();
  document.contents = node;
  const text = document.toString({ lineWidth, flowCollectionPadding: true });
  return isCollection(node) && node.flow ? text.trimEnd() : text;
}

function advice({ action, certain, match }: Proposal): string {
  if (certain) return '';
  if (action) return `Suggested: ${action}.`;
  return `${match ? 'Choose an action' : 'Add a `match` and an action'}, or move the table to \`ignore\`.`;
}

/** The rule's other keys suit the suggested action, so that accepting it takes one word. */
export function ruleNode(ground: Ground, proposal: Proposal, store?: string): YAMLMap {
  const { table, match, where, action, certain, basis, revoke, children } = proposal;
  const stays = action === 'redact' || action === 'retain' || action === 'unlink';
  const { set = {}, keep } = stays ? remainsOf(ground, proposal) : {};
  const hasSet = Object.keys(set).length > 0;
  const empty = action === 'redact' && !hasSet;
  const fitting = empty ? { ...proposal, action: 'retain' as const } : proposal;
  const entries = {
    table: table.label,
    store,
    match: match && inline(match),
    where,
    action: certain ? action : 'undecided',
    revoke,
    basis: empty ? 'Holds nothing personal' : basis,
    set: hasSet ? mapOf(Object.entries(set).map(([name, value]) => pair(name, inline(value)))) : undefined,
    keep: keep && inline(keep),
    children: children.length > 0 ? listOf(children.map((child) => ruleNode(ground, child))) : undefined,
  };
  const node = mapOf(Object.entries(entries).flatMap(([key, value]) => (value === undefined ? [] : pair(key, value))));
  return Object.assign(node, { commentBefore: comment(`${proposal.reason} ${advice(fitting)}`) });
}

export const harmlessReason = 'No column refers to a subject or looks personal';

export const scopeDescriptions = {
  account: 'Your account and sign-in details',
  activity: 'What you did and wrote',
  records: 'Records that we must keep',
  other: 'Other places that mention you',
};

export function scopeOf(
  { subject }: Ground,
  { table, action, owned, revoke }: Proposal,
): keyof typeof scopeDescriptions {
  if (revoke || (owned && table === subject.table)) return 'account';
  if (!owned) return 'other';
  return action === 'retain' ? 'records' : 'activity';
}
