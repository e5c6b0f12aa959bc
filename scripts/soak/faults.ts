import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from './random.ts';
import { workerNames, type ProcessName, type Rig } from './rig.ts';

type Target = ProcessName | 'S3';

interface Kind {
  readonly name: string;
  /** Its share of the faults. Those that take long to recover from are rarer. */
  readonly weight: number;
  readonly targets: readonly Target[];
  /** Resolves once the target is up again. */
  strike(rig: Rig, target: Target, downMs: number): Promise<void>;
}

const maxDownMs = 1000;
// Past an activity's heartbeat time-out of 20 s, and long enough for its retry to have begun.
const frozenMs = 24_000;

const restartWith =
  (signal: NodeJS.Signals): Kind['strike'] =>
  ({ processes }, target, downMs) =>
    processes.get(target as ProcessName)!.restart(signal, downMs);

const freeze: Kind['strike'] = ({ processes }, target, downMs) =>
  processes.get(target as ProcessName)!.freeze(frozenMs + downMs);

const killS3: Kind['strike'] = async ({ s3 }, _, downMs) => {
  await s3!.stop();
  await sleep(downMs);
  await s3!.start();
};

// To PostgreSQL, SIGINT is an orderly stop, and SIGQUIT a crash: it drops what is not on disk, and recovers at its start.
const kinds: readonly Kind[] = [
  { name: 'worker frozen', weight: 3, targets: workerNames, strike: freeze },
  { name: 'worker killed', weight: 5, targets: workerNames, strike: restartWith('SIGKILL') },
  { name: 'app database crashed', weight: 12, targets: ['app database'], strike: restartWith('SIGQUIT') },
  { name: 'control database crashed', weight: 8, targets: ['control database'], strike: restartWith('SIGQUIT') },
  { name: 'API killed', weight: 3, targets: ['API'], strike: restartWith('SIGKILL') },
  { name: 'Temporal killed', weight: 1, targets: ['Temporal'], strike: restartWith('SIGKILL') },
  { name: 'S3 killed', weight: 1, targets: ['S3'], strike: killS3 },
  { name: 'app database restarted', weight: 4, targets: ['app database'], strike: restartWith('SIGINT') },
  { name: 'control database restarted', weight: 3, targets: ['control database'], strike: restartWith('SIGINT') },
];

/** One of each kind first, so that a short run has them all, and then by weight. */
function deal(count: number, usable: readonly Kind[], random: Random): Kind[] {
  const weighted = usable.flatMap((kind) => Array<Kind>(kind.weight).fill(kind));
  return Array.from({ length: count }, (_, at) => usable[at] ?? random.pick(weighted));
}

/** Faults overlap, but each target suffers one at a time. */
export class Faults {
  /** The names of those that have struck. */
  readonly struck: string[] = [];
  readonly #rig: Rig;
  readonly #random: Random;
  readonly #deck: Kind[];
  readonly #down = new Map<Target, Promise<void>>();
  readonly #frozen = new Set<Target>();

  constructor(rig: Rig, count: number, random: Random) {
    const usable = kinds.filter(({ targets }) => rig.s3 || !targets.includes('S3'));
    this.#rig = rig;
    this.#random = random;
    this.#deck = deal(count, usable, random);
  }

  /** Begins the first fault in the deck that has a target which is up, and says what it did. */
  async strike(): Promise<string> {
    const isUp = (target: Target): boolean => !this.#down.has(target);
    const next = (): number => this.#deck.findIndex(({ targets }) => targets.some(isUp));
    while (next() < 0) await Promise.race(this.#down.values());
    const [kind] = this.#deck.splice(next(), 1) as [Kind];
    const target = this.#random.pick(kind.targets.filter(isUp));
    const recovery = kind
      .strike(this.#rig, target, this.#random.below(maxDownMs))
      .then(() => void this.#down.delete(target));
    // A target that does not come back stays down, and `recovered` reports it.
    recovery.catch(() => {});
    this.#down.set(target, recovery);
    if (kind.strike === freeze) this.#frozen.add(target);
    else this.#frozen.delete(target);
    this.struck.push(kind.name);
    return kind.targets.length > 1 ? `${kind.name} (${target})` : kind.name;
  }

  get isRestarting(): boolean {
    return this.#down.keys().some((target) => !this.#frozen.has(target));
  }

  async recovered(): Promise<void> {
    await Promise.allSettled(this.#down.values());
    await Promise.all(this.#down.values());
  }
}
