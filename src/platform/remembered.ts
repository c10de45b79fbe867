interface Promises<T> {
  get(key: string): Promise<T> | undefined;
  set(key: string, value: Promise<T>): unknown;
  delete(key: string): unknown;
}

/** Computes a value once for all callers, and forgets a failure. */
export function remembered<T>(cache: Promises<T>, key: string, compute: () => Promise<T>): Promise<T> {
  const known = cache.get(key);
  if (known) return known;
  const value = compute();
  cache.set(key, value);
  value.catch(() => cache.delete(key));
  return value;
}
