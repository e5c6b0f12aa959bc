import type { Rule } from '../../inventory/model.ts';
import { ObjectsUncertain } from '../../stores/errors.ts';
import type { Found, ObjectStore, Place } from '../../stores/objects/object-store.ts';
import { prefixesOf } from '../../stores/objects/places.ts';
import { relation } from '../../stores/postgres/catalog.ts';
import { stillAmong } from '../../stores/postgres/rows.ts';
import { join, parameter, raw, sql, type Sql } from '../../stores/postgres/sql.ts';
import { Blocked } from '../blocked.ts';
import type { Memory } from '../run.ts';
import type { Frame } from '../statements/frame.ts';
import { addMarks, digestOf, markOf } from '../statements/marks.ts';
import { nameOf, namesKept, namingsOf, placeOf } from '../statements/objects.ts';
import { actionable } from '../statements/pending.ts';
import type { Job } from './job.ts';
import { removeInBatches } from './remove.ts';
import type { Batch, Outcome } from './write.ts';

/** The places that one batch of one rule named, as they are stored. */
export interface PlacePage {
  readonly rule: string;
  readonly scope: string;
  /** The PostgreSQL store whose journal counts them. */
  readonly database: string;
  readonly store: string;
  readonly kind: Place['kind'];
  readonly names: readonly string[];
  /** The store cannot be listed, and was not asked to purge these, since someone else's row named them too. */
  readonly deferred?: true;
}

const objectsTopic = 'objects';
const deferredTopic = 'deferred';
const itemsPerBatch = 5000;
/** In a ruling, it stands for all that a case has stored of a store that the inventory no longer names. */
const everyKey = '*';

const outOfReach = (store: string): Blocked =>
  new Blocked({
    code: 'object_uncertain',
    message: `The inventory no longer names the store ${store}, so the objects that this case purged there cannot be read back. Freeze one that does and replan the case, or have two people record that they are gone.`,
    concerns: [{ kind: 'object', store, key: everyKey }],
  });

/** A page may name stores that a newer inventory has dropped. That stops a verification, and anything else skips it. */
export async function* storedPlaces(
  job: Job,
  memory: Pick<Memory, 'pages'> = job.terms.memory,
): AsyncGenerator<PlacePage> {
  const { inventory, connections } = job.session;
  // Many cases' pages serve to find bytes that came back, which only a listing can.
  const defers = memory === job.terms.memory && job.terms.reading !== 'late';
  for (const topic of defers ? [objectsTopic, deferredTopic] : [objectsTopic]) {
    for await (const text of memory.pages(topic)) {
      const page = JSON.parse(text) as PlacePage;
      const database = connections.has(page.database) ? page.database : connections.keys().next().value!;
      const { type = 'postgres' } = inventory.stores[page.store] ?? {};
      if (type !== 'postgres') {
        if (page.deferred || storeOf(job, page).listable) yield { ...page, database };
      } else if (job.terms.reading === 'verifying' && !isSettled(job, page.store, everyKey))
        throw outOfReach(page.store);
    }
  }
}

/** Joins the small pages of many cases, so that each store is asked for many places at once. */
export async function* mergedPlaces(pages: AsyncIterable<PlacePage>): AsyncGenerator<PlacePage> {
  const open = new Map<string, PlacePage & { names: string[] }>();
  for await (const page of pages) {
    const key = [page.rule, page.store, page.kind].join(' ');
    const merged = open.getOrInsert(key, { ...page, names: [] });
    if (merged.names.push(...page.names) < itemsPerBatch) continue;
    open.delete(key);
    yield merged;
  }
  yield* open.values();
}

/** Those of the keys that a row which stays with its owner names too. */
async function sharedAmong(job: Job, frame: Frame, store: string, keys: readonly string[]): Promise<Set<string>> {
  const kept = { key: new Set<string>(), prefix: new Set<string>() };
  const candidates = { key: keys, prefix: [...new Set(keys.flatMap(prefixesOf))] };
  for (const [database, namings] of Map.groupBy(namingsOf(frame.plan.model, store), (naming) => naming.store)) {
    const lists = namings.map(
      (naming) => namesKept(naming, frame, candidates[naming.template.kind]) ?? raw("'{}'::text[]"),
    );
    const found = await job
      .connection(database)
      .value<string[][]>(sql`select to_json(array[${join(lists.map((list) => sql`to_json(${list})`))}])`);
    for (const [at, names] of found.entries()) for (const name of names) kept[namings[at]!.template.kind].add(name);
  }
  return new Set(keys.filter((key) => kept.key.has(key) || prefixesOf(key).some((prefix) => kept.prefix.has(prefix))));
}

const keysOf = (items: readonly Found[]): string[] => [...new Set(items.map(({ key }) => key))];

const isSettled = (job: Job, store: string, key: string): boolean =>
  job.terms.rulings.some((ruling) => ruling.kind === 'object' && ruling.store === store && ruling.key === key);

function storeOf(job: Job, { store }: Pick<PlacePage, 'store'>): ObjectStore {
  return job.session.stores.objects(job.session.inventory, store);
}

/** The mark that a store which cannot be listed has confirmed `key`. A deferred key's outlasts the execution. */
function confirmationOf({ frame, terms }: Job, { store, kind, deferred }: PlacePage): Sql {
  return digestOf(frame, `confirmed ${deferred ? terms.subjectId : terms.executionId} ${store} ${kind}`, [raw('key')]);
}

const forEachKey = (value: Sql, keys: readonly string[]): Sql =>
  sql`select ${value} from unnest(${parameter(keys, 'text[]')}) key`;

async function unconfirmed(job: Job, page: PlacePage): Promise<readonly string[]> {
  if (storeOf(job, page).listable) return page.names;
  return job.connection(page.database).value(sql`select array(${forEachKey(raw('key'), page.names)}
    where (select true from quietus.marks where digest = ${confirmationOf(job, page)}) is null)`);
}

async function* itemsAt(job: Job, page: PlacePage): AsyncGenerator<Found[]> {
  const { store, kind } = page;
  const places = (await unconfirmed(job, page))
    .filter((name) => !isSettled(job, store, name))
    .map((name) => ({ kind, name }));
  let waiting: Found[] = [];
  for await (const items of storeOf(job, page).find(places)) {
    waiting.push(...items.filter(({ key }) => !isSettled(job, store, key)));
    if (waiting.length < itemsPerBatch) continue;
    yield waiting;
    waiting = [];
  }
  if (waiting.length > 0) yield waiting;
}

/** Reads the places again: whether anything is left to purge there, and which keys are kept as shared. */
export async function inspectPlaces(job: Job, page: PlacePage): Promise<{ remains: boolean; shared: string[] }> {
  const shared: string[] = [];
  for await (const items of itemsAt(job, page)) {
    const keys = keysOf(items);
    const kept = await sharedAmong(job, job.frame, page.store, keys);
    shared.push(...kept);
    if (kept.size < keys.length) return { remains: true, shared };
  }
  return { remains: false, shared };
}

/** Purges whatever is at the places, but for what someone else's row names too. */
export async function purgePlaces(job: Job, page: PlacePage, through?: Frame['page']): Promise<void> {
  const { rule, database, store: name, deferred } = page;
  const { executionId, memory } = job.terms;
  const [store, connection] = [storeOf(job, page), job.connection(database)];
  const heldNow = (): string => JSON.stringify([...(job.frame.held ?? [])]);
  const unshared = async (keys: string[]): Promise<string[]> => {
    const kept = await sharedAmong(job, { ...job.frame, page: through }, name, keys);
    // Their other owner may be leaving too, and no listing would show the verification that they are still there.
    if (kept.size > 0 && !store.listable && !deferred)
      await memory.addPage(deferredTopic, JSON.stringify({ ...page, names: [...kept].toSorted(), deferred: true }));
    return keys.filter((key) => !kept.has(key));
  };
  const confirm = async (keys: string[]): Promise<void> => {
    if (store.listable) return;
    await connection.change(addMarks(forEachKey(confirmationOf(job, page), keys), deferred ? null : executionId));
  };
  for await (const items of itemsAt(job, page)) {
    let going = new Set<string>();
    // The count commits first, and once for each key, so that a crash during the purge leaves it exact.
    await job.batch(database, async () => {
      going = new Set(await unshared(keysOf(items)));
      const digest = digestOf(job.frame, `counted ${executionId} ${name}`, [raw('key')]);
      const counted = [...going].filter((key) => !key.endsWith('/'));
      const count = await connection.change(addMarks(forEachKey(digest, counted), executionId));
      return [{ rule, measure: 'purged', count }];
    });
    // Bytes do not come back with a batch that a crash of the database loses, so they could never be counted again.
    await job.flush();
    const held = heldNow();
    // A hold that has come since the count may protect some of these.
    const choose = async (keys: string[]): Promise<string[]> => (held === heldNow() ? keys : unshared(keys));
    const chosen = items.filter(({ key }) => going.has(key));
    await removeInBatches(job, chosen, { name, store, database, choose, confirm });
  }
}

interface Named {
  readonly names: string[] | null;
  /** Digests, as PostgreSQL prints an array of them. */
  readonly purged: string | null;
  readonly released: string | null;
}

function readNames(rule: Rule, frame: Frame, condition: Sql): Sql {
  const { table, templates, action } = rule;
  const lists = templates.map((template) => {
    const name = placeOf(table, template);
    const list = (value: Sql): Sql => sql`array_agg(${value}) filter (where ${name} is not null)`;
    const released =
      action === 'delete' ? raw('null') : sql`${list(markOf(frame, { kind: 'released', table, name }))}::text`;
    return sql`json_build_object('names', ${list(nameOf(table, template))},
      'purged', ${list(markOf(frame, { kind: 'purged', table, name }))}::text, 'released', ${released})`;
  });
  return sql`select to_json(array[${join(lists)}]) from ${relation(table)} where ${condition}`;
}

/** Stores the places that a batch of rows names, purges them, and only then marks the rows as free to change. */
export async function purge(job: Job, { unit, rows, page }: Batch): Promise<Pick<Outcome, 'changed'>> {
  const [operation] = unit.operations;
  const { id, scope, store: database, table, templates } = operation.rule;
  await job.checkpoint();
  const frame = { ...job.frame, page };
  const connection = job.connection(database);
  const named = await connection.value<Named[]>(
    readNames(operation.rule, frame, stillAmong(table, rows, actionable(unit, operation, frame))),
  );
  const unlisted: PlacePage[] = [];
  for (const [at, { store, kind }] of templates.entries()) {
    const names = [...new Set(named[at]!.names)].filter((name) => !isSettled(job, store, name)).toSorted();
    const places: PlacePage = { rule: id, scope, database, store, kind, names };
    const outside = names.filter((name) => !storeOf(job, places).contains({ kind, name }));
    if (outside.length > 0)
      throw new ObjectsUncertain(store, outside, `a row of ${table.label} names a place outside the store's root`);
    if (names.length === 0) continue;
    if (storeOf(job, places).listable) await job.terms.memory.addPage(objectsTopic, JSON.stringify(places));
    else unlisted.push(places);
    await purgePlaces(job, places, page);
  }
  let changed = 0;
  await job.batch(database, async () => {
    const each = (digests: string | null): Sql => sql`select unnest(${parameter(digests, 'bytea[]')})`;
    changed = 0;
    for (const { purged, released } of named) {
      changed += await connection.change(addMarks(each(purged), job.terms.executionId));
      if (released) await connection.change(addMarks(each(released)));
    }
    // The rows' marks take over, so that a row which comes later with the same key gets a call of its own.
    for (const places of unlisted) {
      const digests = forEachKey(confirmationOf(job, places), places.names);
      await connection.change(sql`delete from quietus.marks where digest = any (array(${digests}))`);
    }
    return [];
  });
  return { changed };
}
