import { defaultStore } from '../inventory/declared.ts';
import type { Identifier, SubjectTable } from '../inventory/model.ts';
import { columnOf, relation, type Column, type Table } from '../stores/postgres/catalog.ts';
import { failedWith, type Connection } from '../stores/postgres/connection.ts';
import { join, or, parameter, raw, sql, type Sql } from '../stores/postgres/sql.ts';
import { Blocked } from './blocked.ts';
import type { Run, Site, Subject } from './run.ts';
import { connectionTo, inSession, type Session } from './session.ts';
import { ownersOf } from './statements/identifiers.ts';
import { pending } from './statements/pending.ts';
import { scalarIsAmong } from './statements/targets.ts';
import { drift, harmsOf } from './survey.ts';

export function subjectTableOf(session: Session): SubjectTable & { connection: Connection } {
  const connection = connectionTo(session, session.inventory.subject.store ?? defaultStore);
  const { subject } = session.plan.model;
  if (!subject) throw new Blocked(...drift(session.inventory, harmsOf(session)));
  return { ...subject, connection };
}

/** The same text whatever the server's time zone and date style, or a restore elsewhere would make everyone a stranger. */
function witnessOf(table: Table, columns: readonly Column[]): Sql {
  const values = columns.map(
    ({ name, base }) => sql`${columnOf(table, name)}${raw(base.name === 'timestamptz' ? " at time zone 'UTC'" : '')}`,
  );
  return columns.length > 0 ? sql`jsonb_build_array(${join(values)})::text` : raw('null::text');
}

function selectSubjects(
  { table, key }: SubjectTable,
  witness: readonly Column[],
  condition: Sql,
  more: Sql = raw(''),
): Sql {
  return sql`select distinct ${columnOf(table, key.name)}::text as key, ${witnessOf(table, witness)} as witness ${more}
    from ${relation(table)} where ${condition}`;
}

export const hasKey = ({ table, key }: SubjectTable, keys: readonly string[]): Sql =>
  scalarIsAmong(columnOf(table, key.name), key.base, 'id', keys);

/** Finds the account however the caller spelt its key. */
export async function lookUp(session: Session, spelling: string): Promise<Subject | undefined> {
  const subject = subjectTableOf(session);
  const { table, key, witness, connection } = subject;
  const condition = sql`${columnOf(table, key.name)} = ${parameter(spelling, key.base.cast)}`;
  const found = await connection
    .rows<Subject>(sql`${selectSubjects(subject, witness, condition)} limit 2`)
    .catch((error: unknown) => {
      if (failedWith(error, /^22/)) return [];
      throw error;
    });
  if (found.length < 2) return found[0];
  const message = `More than one account has this ${table.label}.${key.name}. Make the subject's key a unique column.`;
  throw new Blocked({ code: 'subject_ambiguous', message });
}

/** As `lookUp` for each, in one statement for all the keys that are spelt as PostgreSQL prints them. */
export async function lookUpAll(session: Session, spellings: readonly string[]): Promise<(Subject | undefined)[]> {
  const subject = subjectTableOf(session);
  const rows = await subject.connection.rows<Subject>(
    selectSubjects(subject, subject.witness, hasKey(subject, spellings)),
  );
  const byKey = Map.groupBy(rows, ({ key }) => key);
  return Array.fromAsync(spellings, (spelling) => {
    const exact = byKey.get(spelling);
    return exact?.length === 1 ? exact[0] : lookUp(session, spelling);
  });
}

export const findSubject = (site: Site, key: string): Promise<Subject | undefined> =>
  inSession(site, (session) => lookUp(session, key));

async function keysBehind(session: Session, source: Identifier, values: readonly string[]): Promise<string[]> {
  const { model } = session.plan;
  const owners = await connectionTo(session, source.store).value<string[]>(
    sql`select ${ownersOf(model, source, values)}`,
  );
  const next = model.identifiers.find(({ name }) => name === source.matches[0]?.identifier);
  return next && owners.length > 0 ? keysBehind(session, next, owners) : owners;
}

/** The accounts that hold this e-mail address, through any identifier of that kind. */
export function findSubjectsByAddress(site: Site, address: string): Promise<Subject[]> {
  return inSession(site, async (session) => {
    const subject = subjectTableOf(session);
    const spellings = [
      address.trim().toLowerCase(),
      address.trim().replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase()),
    ];
    const keys: string[] = [];
    for (const source of session.plan.model.identifiers) {
      if (source.kind === 'email' && !address.includes('\0'))
        keys.push(...(await keysBehind(session, source, spellings)));
    }
    return subject.connection.rows<Subject>(selectSubjects(subject, subject.witness, hasKey(subject, keys)));
  });
}

/** Whose the key is now: still the subject's (or no one's), a later account's, or a question for staff. */
export type Standing = 'theirs' | 'reused' | 'ambiguous';

type Claimant = Pick<Run, 'subjectKey' | 'isWitness' | 'witnessColumns' | 'wasVerified' | 'rulings'>;

function standingOf(subject: SubjectTable, run: Claimant, row?: Subject & { returned: boolean }): Standing {
  if (!row) return 'theirs';
  if (run.isWitness && row.witness !== null) return run.isWitness(row.witness) ? 'theirs' : 'reused';
  const ruling = run.rulings.findLast(({ kind }) => kind === 'subject');
  if (ruling) return ruling.decision === 'confirm' ? 'theirs' : 'reused';
  const isUuid = subject.key.base.name === 'uuid' || /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(run.subjectKey);
  return run.wasVerified && row.returned && !isUuid ? 'ambiguous' : 'theirs';
}

/** After a restore any uncleaned row may be a stranger's. Otherwise only a key that the erasure freed can be. */
export async function standingsOf(session: Session, runs: readonly Claimant[], restored = false): Promise<Standing[]> {
  const subject = subjectTableOf(session);
  const { plan } = session;
  const namesOf = (run: Claimant): string[] =>
    (run.witnessColumns ?? subject.witness.map(({ name }) => name)).toSorted();
  const standings = new Map<Claimant, Standing>();
  for (const group of Map.groupBy(runs, (run) => JSON.stringify(namesOf(run))).values()) {
    const columns = namesOf(group[0]!).map((name) => subject.table.columns.get(name));
    const keys = group.map(({ subjectKey }) => subjectKey);
    const changing = plan.operations.filter(
      ({ kind, rule }) => rule.table === subject.table && (kind === 'delete' || (restored && kind === 'update')),
    );
    const returned = or(
      ...changing.map((operation) => pending(operation, { plan, values: new Map([['subject', keys]]) })),
    );
    const witness = columns.every((column) => column !== undefined) ? columns : [];
    const asked = group.some(({ wasVerified }) => wasVerified) ? sql`, (${returned}) is true as returned` : undefined;
    const rows = await subject.connection.rows<Subject & { returned: boolean }>(
      selectSubjects(subject, witness, hasKey(subject, keys), asked),
    );
    const byKey = new Map(rows.map((row) => [row.key, row]));
    for (const run of group) standings.set(run, standingOf(subject, run, byKey.get(run.subjectKey)));
  }
  return runs.map((run) => standings.get(run)!);
}

export const ambiguity = (): Blocked =>
  new Blocked({
    code: 'subject_ambiguous',
    message:
      'An account has the erased key again, and there is no witness to tell whose it is. Two people must confirm or exclude it.',
    concerns: [{ kind: 'subject' }],
  });

/** No erasure has freed the key, so passing over the account in silence could leave the person whole. */
export const changedWitness = (): Blocked =>
  new Blocked({
    code: 'subject_ambiguous',
    message:
      "The account's witness has changed since the request. If it is the same person, cancel this case and open another. If not, two people must exclude it.",
    concerns: [{ kind: 'subject' }],
  });
