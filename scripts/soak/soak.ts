import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { asOwner } from '../../src/control/owner.ts';
import { everyRow } from '../harness/community.ts';
import { Application } from './application.ts';
import { patientCallers, seeThrough } from './caller.ts';
import { wrongCases, wrongContents, wrongRecounts } from './checks.ts';
import { afterErasing, type Contents } from './expected.ts';
import { Faults } from './faults.ts';
import { persist } from '../harness/persist.ts';
import { randomFor } from './random.ts';
import { startRig, type Rig, type RigOptions } from './rig.ts';

export interface SoakOptions extends Pick<RigOptions, 'dir' | 'seed' | 'media'> {
  readonly cases: number;
  readonly faults: number;
  /** The mean time from one fault to the next, while the cases keep up. */
  readonly paceMs: number;
  readonly limitMs: number;
  readonly say: (line: string) => void;
}

export interface Outcome {
  readonly problems: readonly string[];
  readonly completed: number;
  /** The name of each fault that struck. */
  readonly faults: readonly string[];
  readonly traffic: Application['counts'];
  readonly expected: Contents;
  readonly found: Contents;
}

interface Scene {
  readonly rig: Rig;
  readonly application: Application;
  /** Each case's account, by its ID. */
  readonly cases: ReadonlyMap<string, number>;
  readonly signal: AbortSignal;
}

const largeEvery = 8;
const minBystanders = 20;
// Evenly spread, the faults would keep some part down all the time, and find no work running.
const [burstSize, maxGapMs] = [10, 600];
// On a slow machine the faults could keep everything down, and the cases would run only after the last of them.
const maxOpenCases = 30;
const faultsShareOfTime = 0.7;

const contentsOf = async ({ appUrl, media }: Rig): Promise<Contents> => ({
  tables: await everyRow(appUrl),
  objects: await media.list(),
});

/** Each burst of faults comes shortly after its share of the requests, so that there is always work for it to interrupt. */
async function runCases(
  options: SoakOptions,
  scene: Scene,
): Promise<Pick<Outcome, 'problems' | 'completed' | 'faults'>> {
  const { rig, application, signal } = scene;
  const [problems, waiting, runs] = [[] as string[], [...scene.cases], [] as Promise<void>[]];
  const as = patientCallers(rig.deployment, signal, (problem) => problems.push(problem));
  let completed = 0;
  async function erase([id, account]: [string, number]): Promise<void> {
    try {
      await application.leave(account);
      await seeThrough(as, id, account, signal);
      completed++;
    } catch (error) {
      problems.push(`Case ${id} did not complete. ${String(error)}`);
      options.say(problems.at(-1)!);
    }
  }

  const faults = new Faults(rig, options.faults, randomFor(options.seed, 'faults'));
  const random = randomFor(options.seed, 'pace');
  const isBehind = (): boolean => faults.isRestarting || runs.length - completed > maxOpenCases;
  const began = performance.now();
  while (faults.struck.length < options.faults && !signal.aborted) {
    const last = Math.min(options.faults, faults.struck.length + burstSize);
    const latest = began + (options.limitMs * faultsShareOfTime * faults.struck.length) / options.faults;
    while (isBehind() && performance.now() < latest) await sleep(200);
    const roundEnds = sleep(options.paceMs * burstSize);
    runs.push(...waiting.splice(0, Math.ceil((options.cases * last) / options.faults) - runs.length).map(erase));
    await sleep(random.below(options.paceMs));
    while (faults.struck.length < last) {
      await sleep(random.below(maxGapMs));
      const fault = await faults.strike();
      options.say(`Fault ${faults.struck.length}: ${fault}. ${completed} of ${runs.length} cases have completed.`);
    }
    await roundEnds;
  }
  await Promise.all([...runs, ...waiting.map(erase)]);
  await faults.recovered();
  return { problems, completed, faults: faults.struck };
}

/** The read that follows a completion could still open a follow-up case. */
async function awaitLateReads({ rig, signal }: Scene): Promise<string[]> {
  const unread = "SELECT FROM control.erasure_case WHERE stage = 'completed' AND wake_requested_at IS NOT NULL";
  const look = async (): Promise<string[]> => {
    const { rowCount } = await asOwner(rig.controlUrl, (client) => client.query(unread));
    if (rowCount) throw new Error(`${rowCount} completed cases have not been read again`);
    return [];
  };
  return persist(look, signal).catch((error: Error) => [error.message]);
}

async function check(scene: Scene, written: Contents): Promise<Pick<Outcome, 'problems' | 'expected' | 'found'>> {
  const { rig, cases, signal } = scene;
  const unread = await awaitLateReads(scene);
  const expected = afterErasing(written, [...cases.values()]);
  // An S3 server that has just come back answers its health check before its first listing.
  const found = await persist(() => contentsOf(rig), signal);
  const receipts = new Map([...cases].map(([id, account]) => [id, expected.counts.get(account)!]));
  const problems = [
    ...unread,
    ...(await wrongCases(rig.controlUrl, receipts)),
    ...(await wrongRecounts(rig.appUrl)),
    ...wrongContents(expected, found),
    ...[...rig.processes].filter(([, { deaths }]) => deaths > 0).map(([name]) => `The ${name} ended by itself`),
  ];
  return { problems, expected, found };
}

/** The seed fixes the data, the subjects and the deck of faults. Just where a fault finds the work is up to the machine. */
export async function soak(options: SoakOptions): Promise<Outcome> {
  const signal = AbortSignal.timeout(options.limitMs);
  setMaxListeners(0, signal);
  const accounts = options.cases + Math.max(minBystanders, Math.ceil(options.cases / 2));
  const everyone = randomFor(options.seed, 'subjects').shuffle(Array.from({ length: accounts }, (_, at) => at + 1));
  const [subjects, bystanders] = [everyone.slice(0, options.cases), everyone.slice(options.cases)];
  const large = subjects.filter((_, at) => at % largeEvery === 0);

  await using rig = await startRig({ ...options, accounts, large, signal });
  const written = await contentsOf(rig);
  await using application = new Application(rig, written, signal);
  const scene = { rig, application, signal, cases: new Map(subjects.map((account) => [randomUUID(), account])) };
  const done = new AbortController();
  const [run] = await Promise.all([
    runCases(options, scene).finally(() => done.abort()),
    application.run(bystanders, randomFor(options.seed, 'traffic'), done.signal),
  ]);
  const checked = await check(scene, written);
  const late = run.faults.length < options.faults ? ['The time ran out before the last fault'] : [];
  return { ...run, ...checked, traffic: application.counts, problems: [...late, ...run.problems, ...checked.problems] };
}
