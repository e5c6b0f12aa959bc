import { retentionRules, scopeRules, type Declared } from './declared.ts';
import { backupsMaxAge } from './duration.ts';
import type { Inventory } from './format.ts';

export interface Section {
  readonly heading: string;
  readonly items: string[];
}

const list = (items: Iterable<string>): string => new Intl.ListFormat('en-GB').format(new Set(items));
const sentence = (text: string): string =>
  text
    .trim()
    .replaceAll(/\s+/g, ' ')
    .replace(/(?<![.!?])$/, '.');

function words(name: string): string {
  return name
    .replaceAll(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replaceAll(/[_.-]+/g, ' ')
    .trim()
    .toLowerCase();
}

const nameOf = ({ table }: Declared): string => words(table.slice(table.indexOf('.') + 1));
const placeOf = ({ store, table }: Declared): string => `${store} ${table.replace(/^public\./, '')}`;

/** A condition narrows a rule in a way that only SQL can say, so the text claims no more than "some". */
function recordsOf(rule: Declared): string {
  const isNarrowed = ({ entry, parent }: Declared): boolean =>
    Boolean(entry.where && (entry.match || rule.scope === 'retention')) || Boolean(parent && isNarrowed(parent));
  return `${isNarrowed(rule) ? 'some ' : ''}${nameOf(rule)}`;
}

function withChanges(rule: Declared): string {
  const { set = {}, match = {} } = rule.entry;
  const changed = Object.keys(set).filter((column) => rule.entry.action !== 'unlink' || !(column in match));
  return changed.length > 0 ? `${recordsOf(rule)} (we clear or replace: ${list(changed.map(words))})` : recordsOf(rule);
}

function limitOf({ after, maxAge }: NonNullable<Declared['age']>): string {
  if (typeof after !== 'string') return `${maxAge} after a date that depends on the record`;
  const event = words(after).replace(/ (at|on|date|time)$/, '');
  if (/\bexpir/.test(event)) return `${maxAge} after they expire`;
  return /(ed|seen|sent)$/.test(event) ? `${maxAge} after they were ${event}` : `${maxAge} after their ${event} date`;
}

/** One sentence for each group of rules that have the same thing to say. */
function grouped(rules: Declared[], say: (rule: Declared) => [lead: string, end?: string] | undefined): string[] {
  const groups = Map.groupBy(rules.filter(say), (rule) => JSON.stringify(say(rule)));
  return [...groups.values()].map((group) => {
    const [lead, end = ''] = say(group[0]!)!;
    return `${lead}: ${list(group.map(withChanges))}.${end && ` ${end}`}`;
  });
}

function retainedFor(rule: Declared, retention: Declared[]): string {
  const { age } =
    retention.find(
      (other) => other.age && placeOf(other) === placeOf(rule) && other.entry.action === 'delete' && !other.entry.where,
    ) ?? {};
  const end = age ? `They are deleted at most ${limitOf(age)}.` : 'No fixed end date applies to all of them.';
  return `Reason: ${sentence(rule.entry.basis ?? '')} ${end}`;
}

function objectItems(inventory: Inventory, rules: Declared[]): string[] {
  const having = (type: string): Declared[] =>
    rules.filter(({ entry }) => entry.objects?.some(({ store }) => inventory.stores[store]?.type === type));
  const [files, remote] = [having('objects'), having('http')];
  return [
    files.length > 0 &&
      `Files deleted, unless someone else's records use them too: those of ${list(files.map(recordsOf))}.`,
    remote.length > 0 &&
      `We ask the other services that hold them to delete: copies of ${list(remote.map(recordsOf))}.`,
  ].filter((item) => item !== false);
}

function scopeItems(inventory: Inventory, rules: Declared[]): string[] {
  const retention = retentionRules(inventory);
  const outcomes = grouped(rules, (rule) => {
    switch (rule.entry.action) {
      case 'delete':
      case 'refresh':
        return ['Deleted'];
      case 'redact':
        return ['Kept in part, still tied to the closed account'];
      case 'unlink':
        return ['Kept, without the link to you'];
      case 'retain':
        return ['Kept', retainedFor(rule, retention)];
      default:
        return undefined;
    }
  });
  return [...outcomes, ...objectItems(inventory, rules)];
}

function retentionItems(inventory: Inventory): string[] {
  const ageOf = ({ age, parent }: Declared): NonNullable<Declared['age']> => age ?? ageOf(parent!);
  return grouped(retentionRules(inventory), (rule) => {
    if (rule.entry.action === 'retain') return undefined;
    const verb = rule.entry.action === 'delete' ? 'Deleted' : 'Cleared in part';
    return [rule.parent ? `${verb} along with ${nameOf(rule.parent)}` : `${verb} at most ${limitOf(ageOf(rule))}`];
  });
}

function recordItems(inventory: Inventory): string[] {
  const keepsAddresses = Object.values(inventory.identifiers ?? {}).some(({ kind }) => kind !== 'id');
  const period = backupsMaxAge(inventory).toLocaleString('en', { style: 'long' });
  return [
    "We keep a record of the erasure, with your account's IDs in encrypted form, so that we can repeat it if a backup is restored.",
    ...(keepsAddresses
      ? [
          `That record holds your addresses and user names too, encrypted, for ${period} after the erasure. It holds them longer only while your request is still open or on hold.`,
        ]
      : []),
    'The erasure does not change backups that were made before it.',
  ];
}

/** What erasure does, in words for the person concerned. It says nothing that the inventory does not. */
export function describeInventory(inventory: Inventory): Section[] {
  const rules = scopeRules(inventory);
  const byScope = Map.groupBy(rules, ({ scope }) => scope);
  const blocks = rules.filter(({ entry }) => entry.action === 'block');
  return [
    ...Object.entries(inventory.scopes).map(([name, { description }]) => ({
      heading: description ?? words(name).replace(/^./, (first) => first.toUpperCase()),
      items: scopeItems(inventory, byScope.get(name) ?? []),
    })),
    {
      heading: 'What can delay the erasure',
      items: [
        ...grouped(blocks, ({ entry }) => ['It waits while you still have', entry.basis && sentence(entry.basis)]),
        'A legal or investigative hold pauses the erasure, and the time limits on this page, until it is lifted.',
      ],
    },
    { heading: 'Time limits that apply whether or not you delete your account', items: retentionItems(inventory) },
    { heading: 'What we cannot erase for you', items: (inventory.outside ?? []).map(sentence) },
    { heading: 'Backups, and our record of your request', items: recordItems(inventory) },
  ].filter(({ items }) => items.length > 0);
}

export function descriptionText(sections: readonly Section[]): string {
  const blocks = sections.map(({ heading, items }) => [heading, ...items.map((item) => `- ${item}`)].join('\n'));
  return ['What happens when you delete your account', ...blocks].join('\n\n');
}
