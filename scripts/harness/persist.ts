import { setTimeout as sleep } from 'node:timers/promises';

const pauseMs = 700;

/** Tries until the work succeeds, or fails in a way that will not pass. Once `signal` aborts, any failure is final. */
export async function persist<Result>(
  work: () => Promise<Result>,
  signal: AbortSignal,
  mayPass: (error: unknown) => boolean = () => true,
): Promise<Result> {
  for (; ; await sleep(pauseMs)) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !mayPass(error)) throw error;
    }
  }
}
