// Within the 30 seconds that Kubernetes allows by default.
const stopLimitMs = 25_000;

function giveUp(): never {
  console.error('Some work did not stop in time. Its transaction rolls back, and it will be run again.');
  process.exit(1);
}

/** Resolves on SIGINT or SIGTERM. Repeats are ignored, since npm passes on the Ctrl-C that the terminal also sends. */
export async function stopSignal(): Promise<void> {
  await new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, resolve);
  });
  setTimeout(giveUp, stopLimitMs).unref();
}
