import type { Catalog } from '../../stores/postgres/catalog.ts';
import { addChildren } from './children.ts';
import { directProposals, subjectProposal } from './direct.ts';
import { proposeIdentifiers } from './identifiers.ts';
import { sortLeftovers, withDescendants } from './leftovers.ts';
import { closureOf, isRequired, linksOf } from './links.ts';
import { holdsAccounts } from './names.ts';
import { isOwner, type Ground } from './proposal.ts';
import { harmlessReason, inline, listOf, mapOf, pair, ruleNode, scopeDescriptions, scopeOf, textOf } from './render.ts';
import type { Samples } from './samples.ts';
import type { SubjectChoice } from './subject.ts';

/** What was read of one PostgreSQL store. */
export interface Reading {
  readonly catalog: Catalog;
  readonly samples: Samples;
}

export function groundOf(known: Omit<Ground, 'staying'>): Ground {
  const { links } = known;
  const mentioned = [...links.persons].filter((table) =>
    links.into(table).some((reference) => reference.onDelete && isRequired(reference) && !isOwner(links, reference)),
  );
  const staying = closureOf([...links.tables.filter(holdsAccounts), ...mentioned], (table) =>
    links
      .from(table)
      .filter((reference) => reference.onDelete && (isRequired(reference) || isOwner(links, reference)))
      .map(({ target }) => target),
  );
  return { ...known, staying };
}

const introduction = `
# Drafted from the database's catalog. Read all of it, \`ignore\` included: a name can mislead.
# Replace each \`undecided\` with delete, redact, unlink or retain, and then run \`quietus check\`.
# A delete takes no \`set\` or \`keep\`. Files and other systems are not drafted: add \`objects\` and \`outside\`.
`.trimStart();

function witnessReason({ witness, key }: SubjectChoice): string | undefined {
  if (witness.length > 0)
    return 'The witness tells this account from a later one with the same key. It must never change.';
  return key.base.name === 'uuid'
    ? undefined
    : 'No column tells when an account was made. If one never changes, add it as `witness`.';
}

/** The text of a new inventory. `env` names the variable that holds the database's URL. */
export function draftInventory({ catalog, samples }: Reading, subject: SubjectChoice, env: string): string {
  const links = linksOf(catalog, samples, subject);
  const proposed = proposeIdentifiers(links, subject);
  const identifiers = Object.fromEntries(proposed.map(({ name, entry }) => [name, entry]));
  const ground = groundOf({ subject, links, identifiers, samples });
  const roots = [subjectProposal(ground), ...links.tables.flatMap((table) => directProposals(ground, table))];
  addChildren(ground, roots);
  const ruled = withDescendants(roots);
  const reached = new Set(ruled.map(({ table }) => table));
  const { doubtful, harmless } = sortLeftovers(
    ground,
    links.tables.filter((table) => !reached.has(table)),
    ruled,
  );

  const byScope = Object.groupBy([...roots, ...doubtful], (proposal) => scopeOf(ground, proposal));
  const scopes = Object.entries(scopeDescriptions).flatMap(([name, description]) => {
    const rules = byScope[name as keyof typeof byScope]?.map((proposal) => ruleNode(ground, proposal));
    return rules ? pair(name, mapOf([pair('description', description), pair('rules', listOf(rules))])) : [];
  });
  const witness = subject.witness.length > 0 ? subject.witness : undefined;
  const sections = [
    pair('version', 1),
    pair('stores', mapOf([pair('app', inline({ type: 'postgres', env }))])),
    pair('subject', inline({ table: subject.table.label, key: subject.key.name, witness }), witnessReason(subject)),
    proposed.length > 0 &&
      pair('identifiers', mapOf(proposed.map(({ name, entry, reason }) => pair(name, inline(entry), reason)))),
    pair('scopes', mapOf(scopes)),
    harmless.length > 0 && pair('ignore', mapOf(harmless.map(({ label }) => pair(label, harmlessReason)))),
  ].filter((section) => section !== false);
  return [introduction, ...sections.map((section) => textOf(mapOf([section])))].join('\n');
}
