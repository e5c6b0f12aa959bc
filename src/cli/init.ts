import { existsSync } from 'node:fs';
import { realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { scopeRules } from '../inventory/declared.ts';
import { draftInventory, type Reading } from '../inventory/draft/draft.ts';
import { readSamples } from '../inventory/draft/samples.ts';
import { chooseSubject, type SubjectWish } from '../inventory/draft/subject.ts';
import { updateInventory } from '../inventory/draft/update.ts';
import type { Inventory } from '../inventory/format.ts';
import { schemaFile } from '../inventory/json-schema.ts';
import { examineInventory, fromFile, readDraft } from '../inventory/parse.ts';
import { packagePath } from '../package-root.ts';
import { readCatalog } from '../stores/postgres/read-catalog.ts';
import { postgresStoresOf, Stores } from '../stores/stores.ts';
import { paragraphs, print, type Output } from './output.ts';

interface InitOptions extends Output, SubjectWish {
  readonly inventory: string;
  readonly env: string;
  readonly update?: boolean;
  readonly force?: boolean;
}

async function readStores(inventory: Pick<Inventory, 'stores'>): Promise<Map<string, Reading>> {
  const stores = new Stores(process.env);
  const readings = new Map<string, Reading>();
  try {
    for (const name of postgresStoresOf(inventory)) {
      using connection = await stores.connect(inventory, name);
      const catalog = await readCatalog(connection);
      readings.set(name, { catalog, samples: await readSamples(connection, catalog) });
    }
    return readings;
  } finally {
    await stores.close();
  }
}

async function tally(source: string, file: string): Promise<{ rules: number; undecided: number; ignored: number }> {
  const { inventory } = await fromFile(file, () => examineInventory(source));
  const rules = scopeRules(inventory);
  const undecided = rules.filter(({ entry }) => entry.action === 'undecided').length;
  return { rules: rules.length, undecided, ignored: Object.keys(inventory.ignore ?? {}).length };
}

const nextStep = (file: string, undecided: number): string =>
  `${undecided > 0 ? `Answer the ${undecided} undecided rule(s), and then run` : 'Run'}: quietus check --inventory ${file}`;

async function create(options: InitOptions): Promise<void> {
  const { inventory: file, env, force } = options;
  if (!force && existsSync(file))
    throw new Error(`${file} exists. Add to it with --update, or replace it with --force.`);
  const reading = (await readStores({ stores: { app: { type: 'postgres', env } } })).get('app')!;
  const subject = chooseSubject(reading.catalog, options);
  const hint = `# yaml-language-server: $schema=${relative(dirname(file), packagePath(schemaFile))}\n`;
  const source = hint + draftInventory(reading, subject, env);
  const counts = await tally(source, file);
  await writeFile(file, source, { flag: force ? 'w' : 'wx' });
  const [table, key, guessed] = [subject.table.label, subject.key.name, options.subject === undefined];
  const text = paragraphs(
    guessed &&
      `Guessed that the subjects are in ${table}, with the key ${key}. If not, run again with --subject TABLE --force.`,
    `Wrote ${file}, with ${counts.rules} rule(s) and ${counts.ignored} ignored table(s).`,
    nextStep(file, counts.undecided),
  );
  print(options, { file, subject: { table, key, witness: subject.witness, guessed }, ...counts }, text);
}

async function update(options: InitOptions): Promise<void> {
  const { inventory: file } = options;
  const inventory = await readDraft(file);
  const { source, changes } = updateInventory(inventory, await readStores(inventory));
  const counts = await tally(source, `${file}, had it been updated`);
  if (changes.length > 0) {
    // A full disk must not leave half of a file that someone spent an afternoon on.
    const real = await realpath(file);
    const draft = `${real}.${process.pid}.tmp`;
    await writeFile(draft, source, { mode: (await stat(real)).mode });
    await rename(draft, real);
  }
  const text = paragraphs(
    changes.join('\n') || `There is nothing to add to ${file}.`,
    nextStep(file, counts.undecided),
  );
  print(options, { file, changes, ...counts }, text);
}

export const init = (options: InitOptions): Promise<void> => (options.update ? update(options) : create(options));
