import pLimit from "p-limit";

/** Hosts refuse a client that sends many requests at once. */
const AT_ONCE = 4;

/** Maps a few items at a time, and starts no more after a failure. */
export async function mapFew<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(AT_ONCE);
  try {
    return await limit.map(items, work);
  } finally {
    limit.clearQueue();
  }
}
