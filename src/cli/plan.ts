import type { Command } from 'commander';
import { rehearse, type Rehearsal } from '../erasure/rehearse.ts';
import { scopeRules } from '../inventory/declared.ts';
import type { Inventory } from '../inventory/format.ts';
import { mermaidOf } from '../inventory/mermaid.ts';
import { readDraft } from '../inventory/parse.ts';
import { paragraphs, print, table, type Output } from './output.ts';
import { withSubject } from './subject-command.ts';

interface PlanOptions extends Output {
  readonly inventory: string;
  readonly mermaid?: boolean;
}

interface Line {
  /** Null for a rule that changes nothing. */
  readonly order: number | null;
  /** In the inventory. */
  readonly line: number;
  readonly scope: string;
  readonly table: string;
  readonly action: string;
  readonly rows: number;
  readonly objects: number;
  readonly basis?: string;
}

/** The rules in the order in which they change rows. */
function linesOf(inventory: Inventory, { steps, scopes }: Rehearsal): Line[] {
  const lastFirst = steps.flatMap(({ operations }) => operations.map((id) => id.split(':')[0])).toReversed();
  const running = new Map([...new Set(lastFirst)].toReversed().map((id, at) => [id, at + 1]));
  const declared = Map.groupBy(
    scopeRules(inventory).filter(({ entry }) => entry.action !== 'block'),
    ({ scope }) => scope,
  );
  const lines = scopes.flatMap(({ name: scope, rules }) =>
    rules.map(({ table: name, action, rows, objectsPurged: objects, basis }, at) => {
      const { id, path } = declared.get(scope)![at]!;
      return {
        order: running.get(id) ?? null,
        line: inventory.lineOf(path),
        scope,
        table: name,
        action,
        rows,
        objects,
        basis,
      };
    }),
  );
  return lines.toSorted((a, b) => (a.order ?? running.size + 1) - (b.order ?? running.size + 1));
}

function planText(lines: readonly Line[], { blockers }: Rehearsal): string {
  const rows = lines.map((line) => [
    line.order ?? '-',
    line.line,
    line.scope,
    line.action,
    line.table,
    line.rows,
    line.objects || '',
    line.basis ?? '',
  ]);
  return paragraphs(
    table([['Order', 'Line', 'Scope', 'Action', 'Table', 'Rows', 'Objects', 'Basis'], ...rows]),
    ...blockers.map(({ code, message }) => `Blocker: ${message} (${code})`),
    `${blockers.length > 0 ? 'An erasure would be blocked' : 'No blocker is foreseen'}. Nothing was changed.`,
    'It has not looked for holds, which only a running Quietus knows of.',
  );
}

export async function plan(key: string | undefined, options: PlanOptions, command: Command): Promise<number> {
  if (options.mermaid) {
    const mermaid = mermaidOf(await readDraft(options.inventory));
    print(options, { mermaid }, mermaid);
    return 0;
  }
  if (key === undefined) command.error("error: give the subject's key, or --mermaid");
  return withSubject(options.inventory, key, async (premises, subjectKey) => {
    const rehearsal = await rehearse(premises, subjectKey);
    const rules = linesOf(premises.inventory, rehearsal);
    // A blocker's concerns are personal data.
    const blockers = rehearsal.blockers.map(({ code, message }) => ({ code, message }));
    print(options, { rules, blockers }, planText(rules, rehearsal));
    return blockers.length > 0 ? 1 : 0;
  });
}
