import { memoryOf, sealValues } from '../cases/memory.ts';
import { isWitness, subjectIdOf } from '../cases/subjects.ts';
import type { Control, Row } from '../control/control.ts';
import type { Erased, Replay } from '../erasure/replay/erased.ts';
import type { Captured, Concern, Ruling } from '../erasure/run.ts';
import { backupsMaxAge } from '../inventory/duration.ts';
import type { Inventory } from '../inventory/format.ts';

/** A row of `control.ledger_page`. What is sealed comes in base64. */
interface Entry {
  readonly caseId: string;
  readonly executionIds: string[];
  readonly subject: string;
  readonly witness: string | null;
  readonly witnessColumns: string | null;
  readonly isHeld: boolean;
  readonly values: [identifier: string, kind: Captured['kind'], sealed: string][];
  readonly rulings: [Ruling['decision'], sealed: string][];
}

const bytes = (base64: string): Buffer => Buffer.from(base64, 'base64');

function replayMemory(control: Control, caseId: string, keepAddresses: string): Erased['memory'] {
  const { call, keys } = control;
  const args = { case: caseId, keepAddresses };
  return {
    pages: (topic) => memoryOf(control, caseId).pages(topic),
    addValues: (values) => call('add_replayed_values', { ...args, values: sealValues(keys, values) }),
    addPage: (topic, page) =>
      call('add_replayed_page', {
        ...args,
        topic,
        digest: keys.digest('page', topic, page),
        sealedPage: keys.seal(page),
      }),
  };
}

/** A case's own ruling on its key was about the row of that time, so only this replay's rulings on keys count. */
function subjectRulings({ confirmed, excluded }: Row<'Replay'>): Map<string, Ruling> {
  const ruled = (caseIds: unknown, decision: Ruling['decision']): [string, Ruling][] =>
    (caseIds as string[]).map((caseId) => [caseId, { kind: 'subject', decision }]);
  return new Map([...ruled(confirmed, 'confirm'), ...ruled(excluded, 'exclude')]);
}

/** The cases whose newest execution lies within these positions of the ledger. */
export async function erasedWithin(
  control: Control,
  inventory: Inventory,
  replay: Row<'Replay'>,
  positions: { after: number; through: number },
): Promise<Erased[]> {
  const { call, keys } = control;
  const keepAddresses = backupsMaxAge(inventory).toString();
  const onSubjects = subjectRulings(replay);
  const entries = await call<Entry[]>('ledger_page', positions);
  return entries.map(({ caseId, executionIds, subject, witness, witnessColumns, isHeld, values, rulings }) => {
    const subjectKey = keys.open<string>(bytes(subject));
    return {
      caseId,
      executionIds,
      isHeld,
      subjectKey,
      subjectId: subjectIdOf(keys, subjectKey, witness === null ? null : bytes(witness)),
      isWitness: witness === null ? undefined : (read) => isWitness(keys, bytes(witness), read),
      witnessColumns: JSON.parse(witnessColumns ?? '[]') as string[],
      values: values.map(([identifier, kind, sealed]) => ({ identifier, kind, value: keys.open(bytes(sealed)) })),
      rulings: [
        ...rulings.flatMap(([decision, sealed]) =>
          keys.open<Concern[]>(bytes(sealed)).map((concern) => ({ ...concern, decision })),
        ),
        ...(onSubjects.has(caseId) ? [onSubjects.get(caseId)!] : []),
      ],
      memory: replayMemory(control, caseId, keepAddresses),
    };
  });
}

export function pagesOfMany({ call, keys }: Control): Replay['pagesOf'] {
  return async function* (cases, topic) {
    for (let after = 0; ;) {
      const { last, pages, isEnd } = await call<{ last: number; pages: string[]; isEnd: boolean }>('pages_of', {
        cases,
        topic,
        after,
      });
      for (const page of pages) yield keys.open<string>(bytes(page));
      if (isEnd) return;
      after = last;
    }
  };
}
