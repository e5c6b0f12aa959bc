import { draftInventory } from '../../src/inventory/draft/draft.ts';
import { readSamples } from '../../src/inventory/draft/samples.ts';
import { chooseSubject } from '../../src/inventory/draft/subject.ts';
import { updateInventory } from '../../src/inventory/draft/update.ts';
import { examineInventory } from '../../src/inventory/parse.ts';
import { PostgresStore } from '../../src/stores/postgres/connection.ts';
import { readCatalog } from '../../src/stores/postgres/read-catalog.ts';

async function read(url: string) {
  const store = new PostgresStore('app', url, 1);
  try {
    using connection = await store.connect();
    const catalog = await readCatalog(connection);
    return { catalog, samples: await readSamples(connection, catalog) };
  } finally {
    await store.close();
  }
}

export async function draft(url: string, wish = {}): Promise<string> {
  const reading = await read(url);
  return draftInventory(reading, chooseSubject(reading.catalog, wish), 'APP_DATABASE_URL');
}

export async function update(url: string, source: string, otherStores: Record<string, string> = {}) {
  const readings = Object.entries({ app: url, ...otherStores }).map(
    async ([name, at]) => [name, await read(at)] as const,
  );
  return updateInventory(examineInventory(source).inventory, new Map(await Promise.all(readings)));
}

/** Every row of the application, as `table (values)`. */
export async function allRows(database): Promise<string[]> {
  const tables = await database.query(
    "select relid::regclass::text as name from pg_stat_user_tables join pg_class on oid = relid where schemaname <> 'quietus' and relkind = 'r'",
  );
  const selects = tables.map(({ name }) => `select $$${name} $$ || t::text as line from only ${name} t`);
  return (await database.query(selects.join(' union all '))).map(({ line }) => line).toSorted();
}
