// Erasing so many subjects one case at a time would take hours, so these benchmarks write what the cases would leave.
import { execFile } from 'node:child_process';
import { sealValues } from '../../src/cases/memory.ts';
import { sealSubject, subjectValue } from '../../src/cases/subjects.ts';
import { openControl } from '../../src/control/control.ts';
import { asOwner } from '../../src/control/owner.ts';
import type { LocalServers } from '../../src/dev/local-servers.ts';
import type { Captured, Subject } from '../../src/erasure/run.ts';
import { apiSettings } from '../../src/settings.ts';
import { program, type Deployment } from '../harness/deployment.ts';

export interface ErasedSubject extends Subject {
  readonly values: readonly Captured[];
  readonly pages: readonly object[];
}

/** Runs each script in turn as the superuser. Resolves to the last one's rows. */
export function runIn<Row>({ superuserUrl }: LocalServers, database: string, ...scripts: string[]): Promise<Row[]> {
  return asOwner(new URL(`/${database}`, superuserUrl).href, async (client) => {
    let rows: Row[] = [];
    for (const script of scripts) rows = (await client.query(script)).rows as Row[];
    return rows;
  });
}

/** The ID of the case at a position in the ledger, and of its execution. It rises with the position. */
export const idAt = (position: string): string => `lpad(to_hex(${position}), 32, '0')::uuid`;

/** Needs the table `subjects`, and leaves a case for each row that was completed two months ago. */
const completedCases = `
  set session_replication_role = replica;
  insert into control.erasure_case (id, origin, stage, status, sealed_subject, subject_digest, witness_digest,
    witness_columns, inventory_id, execution_id, regulation, received_at, deadline, revoked_at, closed_at)
  select ${idAt('n')}, 'application', 'completed', 'completed', sealed, digest, witness, '["created_at"]', i.id,
    ${idAt('n')}, 'gdpr', at, at, at, at
  from subjects, control.inventory i, lateral (select now() - interval '60 days' + n * interval '1 second') closed (at);
  insert into control.execution (id, case_id, number, inventory_id, verified_at, position)
  select ${idAt('n')}, ${idAt('n')}, 1, i.id, now(), n from subjects, control.inventory i;
  insert into control.ledger_entry (execution_id, scope, rules) select ${idAt('n')}, 'account', '[]' from subjects`;

/** Puts these subjects at the first positions of the ledger, sealed with the deployment's own keys. */
export async function addErased(
  servers: LocalServers,
  { env }: Deployment,
  erased: readonly ErasedSubject[],
): Promise<void> {
  await using control = await openControl(apiSettings(env));
  const { keys } = control;
  const rows = erased.map((subject, at) => {
    const { sealedSubject: sealed, subjectDigest: digest, witnessDigest: witness } = sealSubject(keys, subject);
    const [values, pages] = [
      [subjectValue(subject.key), ...subject.values],
      subject.pages.map((page) => JSON.stringify(page)),
    ];
    return {
      n: at + 1,
      sealed: `\\x${sealed.toHex()}`,
      digest: `\\x${digest.toHex()}`,
      witness: `\\x${witness!.toHex()}`,
      captured: sealValues(keys, values),
      pages: pages.map((page) => `\\x${keys.seal(page).toHex()}`),
    };
  });
  await asOwner(new URL('/quietus', servers.superuserUrl).href, async (client) => {
    const columns = 'n int, sealed bytea, digest bytea, witness bytea, captured jsonb, pages bytea[]';
    await client.query(`create temp table subjects as select * from jsonb_to_recordset($1) as s (${columns})`, [
      JSON.stringify(rows),
    ]);
    await client.query(`${completedCases}; set search_path = control;
      select guard.store_values(${idAt('n')}, captured) from subjects;
      insert into stored_page (case_id, topic, digest, sealed_page)
      select ${idAt('n')}, 'objects', sha256(page), page from subjects, unnest(pages) page; analyze`);
  });
}

/** Fills the ledger between two positions with subjects whose digests and sealed values are only of the right size. */
export async function addFiller(servers: LocalServers, from: number, to: number): Promise<void> {
  const noise = (label: string): string => `sha256(('${label}' || n)::bytea)`;
  await runIn(
    servers,
    'quietus',
    `create temp table subjects as select n, ${noise('sealed')} as sealed, ${noise('key')} as digest,
       ${noise('witness')} as witness from generate_series(${from}, ${to}) n`,
    completedCases,
    `insert into control.captured_value (case_id, digest, identifier, kind, sealed_value)
     select ${idAt('n')}, digest, 'contributor', 'id', sealed from subjects`,
    'vacuum analyze',
  );
}

/** Runs the built CLI, and throws unless it exits as expected. */
export function runCommand({ env }: Deployment, words: string[], expectedCode = 0): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(process.execPath, [program, ...words], { env }, (_, stdout, stderr) =>
      child.exitCode === expectedCode ? resolve(stdout) : reject(new Error(stdout + stderr)),
    );
  });
}
