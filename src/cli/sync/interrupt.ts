const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Calls back on the first Ctrl-C or SIGTERM. A second one finds no listener, and so ends the process at once. */
export function onInterrupt(callback: () => void): () => void {
  const release = (): void => {
    for (const signal of SIGNALS) process.off(signal, listener);
  };
  const listener = (): void => {
    release();
    callback();
  };
  for (const signal of SIGNALS) process.on(signal, listener);
  return release;
}
