import type { ReplayDetail } from '../api/schemas/ledger.ts';
import { awaitRun, blockerText } from './await-run.ts';
import { wholeCaseId } from './case-id.ts';
import { path, request } from './client.ts';
import { status } from './ledger.ts';
import { paragraphs, print, table, type Output } from './output.ts';
import { rulesText } from './report-text.ts';

interface ReplayOptions extends Output {
  readonly wait?: boolean;
  readonly check?: boolean;
  readonly all?: boolean;
  readonly confirm?: string[];
  readonly exclude?: string[];
  readonly approve?: string;
}

const skipped = 'Skipped, with all their identifiers, since the key belongs to someone else now:';

function findingsText(findings: ReplayDetail['findings']): string[] {
  const byCause = Map.groupBy(findings, ({ result, blockers }) =>
    result === 'reused' ? skipped : `Not erased. ${blockers.map(blockerText).join(' ')}`,
  );
  return [...byCause].map(([cause, cases]) => [cause, ...cases.map(({ caseId }) => `  ${caseId}`)].join('\n'));
}

function reportText({ id, status: ending, cases, scopes, findings, blockers }: ReplayDetail): string {
  const counts = [
    ['Erased again', cases.replayed],
    ['Needed nothing', cases.current],
    ['Skipped', cases.reused],
    ['Not erased', cases.blocked],
  ];
  const isIdle = Object.values(cases).every((count) => count === 0);
  const noCases = ending === 'completed' ? 'No store needed it.' : 'It stopped before it erased anyone again.';
  return paragraphs(
    `Replay ${id} has ${ending}.`,
    isIdle ? noCases : `Cases:\n${table(counts, '  ')}`,
    ...scopes.filter(({ rules }) => rules.length > 0).map(({ name, rules }) => `${name}:\n${rulesText(rules)}`),
    ...findingsText(findings),
    ...blockers.map(blockerText),
  );
}

export async function replay(options: ReplayOptions): Promise<number> {
  const { wait, check, all, approve } = options;
  if (check) return status(options);
  const confirm = options.confirm && (await Array.fromAsync(options.confirm, wholeCaseId));
  const exclude = options.exclude && (await Array.fromAsync(options.exclude, wholeCaseId));
  const as = approve ? 'reviewer' : 'operator';
  const started = await (approve
    ? request<ReplayDetail>(as, path`/admin/replays/${approve}/approve`, {})
    : request<ReplayDetail>(as, '/admin/replays', { all, confirm, exclude }));
  const { id } = started;
  if (started.status === 'awaiting_approval') {
    print(options, started, `The rulings need a second person, who runs:\n  quietus replay --approve ${id} --wait`);
    // Whoever waits takes success to mean that the stores are clean.
    return wait ? 1 : 0;
  }
  if (!wait) {
    print(options, started, `Replay ${id} is under way. \`quietus replay --check\` passes once no store needs it.`);
    return 0;
  }
  let ended = await awaitRun(() => request<ReplayDetail>(as, path`/admin/replays/${id}`));
  while (ended.nextAfter) {
    const more = await request<ReplayDetail>(as, path`/admin/replays/${id}?after=${ended.nextAfter}`);
    ended = { ...more, findings: [...ended.findings, ...more.findings] };
  }
  print(options, ended, reportText(ended));
  return ended.status === 'completed' ? 0 : 1;
}
