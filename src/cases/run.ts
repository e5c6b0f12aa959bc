import type { Control, Row } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import type { Captured, Checkpoint, Run } from '../erasure/run.ts';
import { inventoryById, siteOf } from './inventories.ts';
import { memoryOf } from './memory.ts';
import { getCase, type Case } from './read-case.ts';
import { approvedRulings } from './rulings.ts';
import type { Services } from './services.ts';
import { isWitness, subjectIdOf } from './subjects.ts';

/** The case has moved on from this execution: it is held, blocked, cancelled, verified, or has a newer one. */
export class Stopped extends Error {
  override readonly name = 'Stopped';

  constructor() {
    super('The execution may no longer run.');
  }
}

interface CheckpointAnswer {
  readonly mayRun: boolean;
  readonly isRestored: boolean;
  readonly holdsVersion: string;
  readonly holds: string[] | null;
}

/** `write` marks the first write, after which the case cannot be cancelled. `inspect` reads outside an execution. */
export type Access = 'write' | 'read' | 'inspect';

/** Without a case, it is a sweep's or a replay's. */
export function checkpointOf({ call, keys }: Control, of?: Case, access: Access = 'inspect'): Checkpoint {
  let known = { version: '', values: [] as Captured[] };
  return async (journalled) => {
    const asked = known;
    const { mayRun, isRestored, holdsVersion, holds } = await call<CheckpointAnswer>('checkpoint', {
      case: of?.id ?? null,
      execution: of?.executionId ?? null,
      journalled,
      writes: access === 'write',
      holdsVersion: asked.version,
    });
    if (isRestored && !of) throw new Refusal('control_restored');
    if (!mayRun && access !== 'inspect') throw new Stopped();
    if (!holds) return asked.values;
    known = { version: holdsVersion, values: holds.flatMap((hex) => keys.open<Captured[]>(Buffer.from(hex, 'hex'))) };
    return known.values;
  };
}

/** Those of the subject's earlier cases. */
async function inheritedExecutions(control: Control, { predecessorId }: Case): Promise<Row<'Execution'>[]> {
  if (!predecessorId) return [];
  const predecessor = await getCase(control, predecessorId);
  return [...(await inheritedExecutions(control, predecessor)), ...predecessor.executions];
}

/** The case's current execution, as the engine takes it. */
export async function runOf(services: Services, of: Case, access: Access): Promise<Run> {
  const { control } = services;
  const { keys } = control;
  const { id, executionId, sealedSubject, witnessDigest, executions } = of;
  if (!executionId || !sealedSubject) throw new Stopped();
  const site = await siteOf(services, of.inventoryId);
  const subjectKey = keys.open<string>(sealedSubject);
  const earlier = [...(await inheritedExecutions(control, of)), ...executions]
    .filter((execution) => execution.firstWriteAt && execution.id !== executionId)
    .map(async (execution) => ({
      executionId: execution.id,
      inventory: await inventoryById(control, execution.inventoryId),
      isVerified: execution.verifiedAt !== null,
    }));
  return {
    ...site,
    caseId: id,
    executionId,
    subjectKey,
    subjectId: subjectIdOf(keys, subjectKey, witnessDigest),
    isWitness: witnessDigest ? (witness) => isWitness(keys, witnessDigest, witness) : undefined,
    witnessColumns: JSON.parse(of.witnessColumns ?? '[]') as string[],
    isUntouched: of.stage === 'erasing' && !of.firstWriteAt && !of.revokedAt && !of.predecessorId,
    wasVerified: of.followsId !== null || executions.some(({ verifiedAt }) => verifiedAt),
    memory: memoryOf(control, id),
    rulings: approvedRulings(keys, of.rulings),
    earlier: await Promise.all(earlier),
    checkpoint: checkpointOf(control, of, access),
  };
}
