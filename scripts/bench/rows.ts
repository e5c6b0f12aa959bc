import type { Client } from 'pg';
import { asOwner } from '../../src/control/owner.ts';
import { chosen, elapsedMs, report, sideBySide } from './measure.ts';
import { shapes } from './shapes.ts';
import { largeSubject } from './subject.ts';

const rows = 1_000_000;
const sampleRows = 20_000;
const floor = 'One statement for each table';

const changes = { events: 'delete from events', posts: 'update posts set account_id = null' };

async function limitLoop(client: Client): Promise<void> {
  for (const [table, change] of Object.entries(changes)) {
    const batch = `${change} where id in (select id from ${table} where account_id = 1 limit 1000)`;
    while ((await client.query(batch)).rowCount);
  }
}

/** Loads the keys, and commits a prepared statement for each. It is timed on a sample, and scaled up. */
async function statementPerRowMs(client: Client): Promise<number> {
  let totalMs = 0;
  for (const [table, change] of Object.entries(changes)) {
    let found: { id: string }[] = [];
    totalMs += await elapsedMs(async () => {
      found = (await client.query<{ id: string }>(`select id from ${table} where account_id = 1`)).rows;
    });
    const sampleMs = await elapsedMs(async () => {
      for (const { id } of found.slice(0, (found.length * sampleRows) / rows))
        await client.query({ name: table, text: `${change} where id = $1`, values: [id] });
    });
    totalMs += (sampleMs * rows) / sampleRows;
  }
  return totalMs;
}

for (const [name, shape] of chosen(shapes)) {
  await using subject = await largeSubject(shape, rows);
  const afresh = (method: () => Promise<number>) => (): Promise<number> => subject.reset().then(method);
  const samples = await sideBySide<string>({
    [floor]: afresh(() => subject.bySql()),
    Quietus: afresh(() => subject.byQuietus()),
    ...(shape === shapes.plain && {
      'A loop of LIMIT 1000': afresh(() => subject.bySql(limitLoop)),
      'One statement for each row': afresh(() => asOwner(subject.appUrl, statementPerRowMs)),
    }),
  });
  report(`A subject with ${rows.toLocaleString('en')} rows: ${name}`, samples, { against: floor });
}
