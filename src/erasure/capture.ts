import { identifiersOf, type Identifier } from '../inventory/model.ts';
import { sql } from '../stores/postgres/sql.ts';
import { Blocked, type Blocker } from './blocked.ts';
import type { Captured, Run, Site } from './run.ts';
import { connectionTo, inSession, requireEveryStore, type Session } from './session.ts';
import { valuesOf, type Frame, type Values } from './statements/frame.ts';
import { currentValues, sharedValues } from './statements/identifiers.ts';
import { ambiguity, changedWitness, standingsOf } from './subject.ts';
import { harmsOf } from './survey.ts';

const maxValuesPerIdentifier = 100_000;

/** What is known of a subject: the values to act on, and those that are stored but must be left alone. */
export type Knowledge = Required<Pick<Frame, 'values' | 'setAside'>>;

export interface Capture extends Knowledge {
  /** Values that were not known before. */
  readonly fresh: readonly Captured[];
  /** Values that another account holds too. They are set aside, and nothing is built on them. */
  readonly shared: readonly Captured[];
}

type Pair = Pick<Captured, 'identifier' | 'value'>;

function ruledOn(rulings: Run['rulings'], decision: 'confirm' | 'exclude'): (pair: Pair) => boolean {
  return ({ identifier, value }) =>
    rulings.some(
      (ruling) =>
        ruling.kind === 'value' &&
        ruling.decision === decision &&
        ruling.identifier === identifier &&
        ruling.value === value,
    );
}

export function knowledgeOf(stored: readonly Pair[], rulings: Run['rulings'], keys: readonly string[]): Knowledge {
  const isExcluded = ruledOn(rulings, 'exclude');
  const captured = stored.filter(({ identifier }) => identifier !== 'subject');
  return {
    values: valuesOf([
      ...keys.map((value) => ({ identifier: 'subject', value })),
      ...captured.filter((pair) => !isExcluded(pair)),
    ]),
    setAside: valuesOf(captured.filter(isExcluded)),
  };
}

/** What the case has stored. The key is left out once it is someone else's. */
export async function recall(session: Session, run: Run, idsOnly = false): Promise<Knowledge> {
  const [[standing], stored] = await Promise.all([standingsOf(session, [run]), run.memory.values()]);
  if (standing === 'ambiguous') throw ambiguity();
  const isExcluded = run.rulings.some(({ kind, decision }) => kind === 'subject' && decision === 'exclude');
  if (standing === 'reused' && run.isUntouched && !isExcluded) throw changedWitness();
  return knowledgeOf(
    stored.filter(({ kind }) => !idsOnly || kind === 'id'),
    run.rulings,
    standing === 'theirs' ? [run.subjectKey] : [],
  );
}

async function readValues(session: Session, source: Identifier, values: Values): Promise<string[]> {
  const query = sql`select ${currentValues(session.plan.model, source, values, maxValuesPerIdentifier + 1)}`;
  const found = await connectionTo(session, source.store).value<string[]>(query);
  if (found.length <= maxValuesPerIdentifier) return found;
  const message = `The identifier ${source.name} has more than ${maxValuesPerIdentifier} values. Reach those rows through \`children\` instead.`;
  throw new Blocked({ code: 'identifier_unavailable', message });
}

/** The identifiers whose tables can be read as the inventory expects. */
export function readableIdentifiers(session: Session): Identifier[] {
  const broken = harmsOf(session)
    .filter(({ path }) => path[0] === 'identifiers')
    .map(({ path }) => path[1]);
  return session.plan.model.identifiers.filter(
    ({ name, table }) => !broken.includes(name) && table.canSelect && !table.hidesRows,
  );
}

interface CaptureOptions {
  readonly rulings?: Run['rulings'];
  /** Whether to take an identifier at all. */
  readonly takes?: (source: Identifier) => boolean;
  /** False for a hold, which protects a value whoever else has it. */
  readonly testsSharing?: boolean;
}

/** Reads each identifier in turn, and changes nothing. */
export async function capture(session: Session, known: Knowledge, options: CaptureOptions = {}): Promise<Capture> {
  const { rulings = [], takes = (): boolean => true, testsSharing = true } = options;
  const [values, setAside] = [new Map(known.values), new Map(known.setAside)];
  const [fresh, shared]: [Captured[], Captured[]] = [[], []];
  const isConfirmed = ruledOn(rulings, 'confirm');
  for (const source of readableIdentifiers(session)) {
    const { name, kind, store } = source;
    const asCaptured = (value: string): Captured => ({ identifier: name, kind, value });
    const [own, aside] = [values.get(name) ?? [], setAside.get(name) ?? []];
    const reachable = takes(source) && identifiersOf(source).some((used) => values.get(used)?.length);
    const added = [
      ...new Set(reachable ? await readValues(session, source, values) : []).difference(new Set([...own, ...aside])),
    ];
    const all = [...own, ...added];
    const doubtful = testsSharing ? all.filter((value) => !isConfirmed(asCaptured(value))) : [];
    const query = sql`select ${sharedValues(session.plan.model, source, values, doubtful)}`;
    const others = doubtful.length > 0 ? await connectionTo(session, store).value<string[]>(query) : [];
    for (const value of added) fresh.push(asCaptured(value));
    for (const value of others) shared.push(asCaptured(value));
    values.set(name, [...new Set(all).difference(new Set(others))]);
    setAside.set(name, [...aside, ...others]);
  }
  return { values, setAside, fresh, shared };
}

/** Captures again, and stores what is new before anything is done with it. */
export async function captureInto(session: Session, run: Run, known: Knowledge): Promise<Capture> {
  const found = await capture(session, known, { rulings: run.rulings });
  if (found.fresh.length > 0) await run.memory.addValues(found.fresh);
  return found;
}

export function sharingBlockers({ shared }: Capture): Blocker[] {
  return [...Map.groupBy(shared, ({ identifier }) => identifier)].map(([name, values]) => ({
    code: 'shared_identifier',
    message: `Another account also holds ${values.length} value(s) of ${name}. Mend that and resume, or have two people confirm or exclude each value.`,
    concerns: values.map(({ identifier, value }) => ({ kind: 'value', identifier, value })),
  }));
}

export function captureSubject(site: Site, key: string): Promise<Captured[]> {
  return inSession(site, async (session) => {
    requireEveryStore(session);
    const { fresh } = await capture(session, knowledgeOf([], [], [key]), { testsSharing: false });
    return [{ identifier: 'subject', kind: 'id', value: key }, ...fresh];
  });
}
