import { readFile } from 'node:fs/promises';
import type { CasePage } from '../../src/api/schemas/cases.ts';
import { addressDigest } from '../../src/cases/memory.ts';
import { subjectDigest } from '../../src/cases/subjects.ts';
import { openControl } from '../../src/control/control.ts';
import { asOwner } from '../../src/control/owner.ts';
import { callersOf } from '../../src/dev/demo-handling.ts';
import { packagePath } from '../../src/package-root.ts';
import { apiSettings } from '../../src/settings.ts';
import { completeCase, requestErasure, untilErased } from '../harness/api.ts';
import { deploy, startServers, type Deployment } from '../harness/deployment.ts';
import { elapsedMs, report, sideBySide } from './measure.ts';

const cases = 100_000;
const keyOf = (index: number): string => String(1_000_000 + index);
const addressOf = (index: number): string => `person-${index}@queue.example`;

// The older half is completed, and the newer half is a backlog far beyond what any team would let grow.
const fill = `
  SET session_replication_role = replica;
  SET search_path = control;
  CREATE TEMP TABLE filler AS
  SELECT *, gen_random_uuid() AS id, gen_random_uuid() AS execution,
    now() - interval '70 days' * (1 - n / ${cases}.0) AS received,
    CASE WHEN n <= ${cases / 2} THEN 'completed' WHEN n % 50 = 0 THEN 'awaiting_approval' WHEN n % 50 = 1 THEN 'scheduled'
         WHEN n % 500 = 2 THEN 'blocked' ELSE 'awaiting_review' END AS status
  FROM subjects;
  INSERT INTO erasure_case (id, origin, stage, status, holds, sealed_subject, subject_digest, assignee_id, inventory_id,
    execution_id, proposal_id, regulation, received_at, deadline, closed_at)
  SELECT f.id, 'application', replace(f.status, 'blocked', 'erasing'), f.status, (f.status = 'blocked')::int, sealed, digest,
    CASE WHEN n % 3 = 0 THEN model.assignee_id END, model.inventory_id, execution,
    CASE WHEN f.status = 'completed' OR f.status = 'awaiting_review' AND n % 6 = 0 THEN gen_random_uuid() END,
    'gdpr', received, received + interval '1 month', CASE WHEN f.status = 'completed' THEN received + interval '9 days' END
  FROM filler f, erasure_case model;
  INSERT INTO execution (id, case_id, number, inventory_id) SELECT execution, filler.id, 1, inventory.id FROM filler, inventory;
  INSERT INTO ledger_entry (execution_id, scope, rules) SELECT execution, scope, '[]' FROM filler, ledger_entry;
  INSERT INTO case_event (case_id, type, detail) SELECT filler.id, type, '{}' FROM filler, case_event;
  INSERT INTO captured_value (case_id, digest, identifier, kind, sealed_value, address_digest)
  SELECT id, address, 'email', 'email', sealed, address FROM filler`;

/** Rows shaped like those of the one real case, written past the guards. */
async function addCases({ env }: Deployment, superuserUrl: string): Promise<void> {
  await using control = await openControl(apiSettings(env));
  const { keys } = control;
  const column = (make: (index: number) => Buffer): Buffer[] => Array.from({ length: cases }, (_, at) => make(at));
  const columns = [
    column((at) => keys.seal(keyOf(at))),
    column((at) => subjectDigest(keys, keyOf(at))),
    column((at) => addressDigest(keys, addressOf(at))),
  ];
  await asOwner(new URL(new URL(env['DATABASE_URL']!).pathname, superuserUrl).href, async (client) => {
    await client.query(
      `CREATE TEMP TABLE subjects AS
       SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::bytea[]) WITH ORDINALITY AS s (sealed, digest, address, n)`,
      columns,
    );
    await client.query(fill);
    await client.query('VACUUM ANALYZE');
  });
}

await using servers = await startServers();
const inventory = await readFile(packagePath('examples/community/inventory.yaml'), 'utf8');
await using deployment = await deploy(servers, inventory, await servers.loadExample());
await deployment.launch('serve');
const { operator } = callersOf(deployment);

const worker = await deployment.launch('worker');
const id = await requestErasure(deployment, '3');
await untilErased(deployment, id);
await completeCase(deployment, id);
await worker[Symbol.asyncDispose]();
await addCases(deployment, servers.superuserUrl);

const list = (query: string): string => `/admin/cases?limit=100&${query}`;
const [late] = (await operator<CasePage>(list(`search=${keyOf(cases - 1000)}`))).cases;
const deepCursor = `cursor=${Date.parse(late!.deadline)}_${late!.id}`;
const views = ['open', 'mine', 'to_approve', 'to_propose', 'to_review', 'blocked', 'overdue', 'all'];
const paths = Object.entries({
  ...Object.fromEntries(views.map((view) => [`View: ${view}`, list(`view=${view}`)])),
  'A page near the end': list(`view=all&${deepCursor}`),
  'A status that no case has': list('status=cancelled'),
  'Mine, with a rare status': list('view=mine&status=blocked'),
  'Search by case ID': list(`search=${late!.id}`),
  'Search by its first group': list(`search=${late!.id.slice(0, 8)}`),
  'Search by subject key': list(`search=${keyOf(77_777)}`),
  'Search by address': list(`search=${addressOf(77_777)}`),
  'The counts': '/admin/cases/counts',
  'One case': `/admin/cases/${id}`,
  'Its report': `/v1/erasures/${id}/report`,
  'Its proposals': `/admin/privacy-system-handling/cases/${id}`,
});

const methods = paths.map(([name, path]) => [name, () => elapsedMs(() => operator(path))] as const);
report(
  `The API with ${cases.toLocaleString('en')} cases, half of them open`,
  await sideBySide(Object.fromEntries(methods)),
);
