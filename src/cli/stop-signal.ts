/** Resolves on SIGINT or SIGTERM. Repeats are ignored, since npm passes on the Ctrl-C that the terminal also sends. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}
