/** Where a small step goes when its first try has failed, so that it never waits for a slot behind long ones. */
export const smallStepsQueueOf = (taskQueue: string): string => `${taskQueue}-small`;
