import type { Result, Results } from '../../api/schemas/bulk.ts';
import { faultOf, post, type Fault } from './client.ts';

// Few enough for each answer to come within seconds, so that progress shows.
export const batchSize = 25;

export interface Answer<Item, Value> {
  readonly item: Item;
  readonly value?: Value;
  readonly fault?: Fault;
}

export const mismatch: Fault = {
  code: 'receipt_mismatch',
  detail: 'The answer does not match what was sent, so it does not count as a success.',
  remedy: 'Open the case to see where it stands, and tell whoever runs Quietus.',
};

function answerFor<Item extends { id: string }, Value>(item: Item, result?: Result<Value>): Answer<Item, Value> {
  return result?.id === item.id ? { item, value: result.value, fault: result.problem } : { item, fault: mismatch };
}

/** Sends items to a bulk route in batches. Once a whole batch fails, the rest share its fault and are not sent. */
export async function sendInBatches<Item extends { id: string }, Value>(
  action: 'inspect' | 'claim' | 'propose' | 'review',
  items: readonly Item[],
  bodyOf: (batch: Item[]) => object,
  onProgress?: (done: number) => void,
): Promise<Answer<Item, Value>[]> {
  const answers: Answer<Item, Value>[] = [];
  try {
    while (answers.length < items.length) {
      onProgress?.(answers.length);
      const batch = items.slice(answers.length, answers.length + batchSize);
      const { results } = await post<Results<Value>>(`/admin/bulk/${action}`, bodyOf(batch));
      answers.push(...batch.map((item, index) => answerFor(item, results[index])));
    }
  } catch (error) {
    answers.push(...items.slice(answers.length).map((item) => ({ item, fault: faultOf(error) })));
  }
  return answers;
}

export const selectionOf = (cases: readonly { id: string }[]): object => ({ caseIds: cases.map(({ id }) => id) });
