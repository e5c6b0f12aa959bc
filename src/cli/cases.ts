import type { CaseDetail, CasePage } from '../api/schemas/cases.ts';
import type { Erasure, Report } from '../api/schemas/erasures.ts';
import { path, request } from './client.ts';
import { day, paragraphs, print, table, type Output } from './output.ts';
import { reportText, rulesText } from './report-text.ts';

function planText({ plan, planChecksum }: CaseDetail): string | null {
  return (
    plan &&
    paragraphs(
      `Plan ${planChecksum} (${plan.cause}) awaits approval. It would leave:`,
      ...plan.scopes.map(({ name, rules }) => `${name}\n${rulesText(rules)}`),
      table(
        plan.residue.map(({ scope, place }) => [scope, place, 'erased again']),
        '  ',
      ),
      ...plan.blockers.map(({ code, message }) => `${message} (${code})`),
    )
  );
}

function printCase(output: Output, detail: CaseDetail): void {
  const { identity, blockers, events } = detail;
  const facts = [
    ['Case', detail.id],
    ['Status', `${detail.status}, revision ${detail.revision}`],
    ['Subject', detail.subject ?? 'shredded'],
    ['Deadline', `${day(detail.deadline)} (${detail.regulation})`],
    ['Operator', detail.assignee?.name ?? 'nobody'],
    [
      'Identity',
      identity
        ? `${identity.method}, ${identity.reference}, ${identity.verifiedAt ? 'verified' : 'not verified'}`
        : 'not recorded',
    ],
    ...(detail.workflowUrl ? [['Workflow', detail.workflowUrl]] : []),
  ];
  const text = paragraphs(
    table(facts),
    ...blockers.map(({ code, message, remedy }) => `${message} (${code})\n${remedy}`),
    planText(detail),
    table(events.map(({ at, type, actor }) => [at, type, actor?.name ?? ''])),
  );
  print(output, detail, text);
}

export async function list({ json, ...filter }: Output & Record<string, string>): Promise<void> {
  const page = await request<CasePage>('operator', `/admin/cases?${new URLSearchParams(filter).toString()}`);
  const rows = page.cases.map(({ id, status, subject, deadline, assignee }) => [
    id,
    status,
    subject ?? '',
    day(deadline),
    assignee?.name ?? '',
  ]);
  const text =
    rows.length > 0 ? table([['CASE', 'STATUS', 'SUBJECT', 'DEADLINE', 'OPERATOR'], ...rows]) : 'No cases match.';
  print({ json }, page, paragraphs(text, page.nextCursor && `For more, add --cursor ${page.nextCursor}`));
}

export async function show(id: string, output: Output): Promise<void> {
  printCase(output, await request('operator', path`/admin/cases/${id}`));
}

export async function report(id: string, output: Output): Promise<void> {
  const found = await request<Report>('anyone', path`/v1/erasures/${id}/report`);
  print(output, found, reportText(found));
}

export async function open(
  subject: string,
  { json, method, reference, ...dates }: Output & Record<string, string>,
): Promise<void> {
  const body = { id: crypto.randomUUID(), subject, identity: { method, reference }, ...dates };
  printCase({ json }, await request('operator', '/admin/cases', body));
}

export async function claim(id: string, output: Output): Promise<void> {
  printCase(output, await request('operator', path`/admin/cases/${id}/claim`, {}));
}

export async function approve(id: string, options: Output & { checksum: string }): Promise<void> {
  printCase(options, await request('reviewer', path`/admin/cases/${id}/approve`, { planChecksum: options.checksum }));
}

async function steer(id: string, action: string, output: Output): Promise<void> {
  const erasure = await request<Erasure>('anyone', path`/v1/erasures/${id}/${action}`, {});
  print(output, erasure, `Case ${id} is ${erasure.status.replace('_', ' ')}.`);
}

export const resume = (id: string, output: Output): Promise<void> => steer(id, 'resume', output);
export const cancel = (id: string, output: Output): Promise<void> => steer(id, 'cancel', output);
