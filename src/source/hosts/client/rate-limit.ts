import type { Reply } from "../../fetch/access/http.ts";

type Answer = Pick<Reply, "status" | "headers">;

const LONGEST_PAUSE_MS = 3600_000;
/** A reset below this counts seconds from now, and one above it seconds since 1970. */
const EPOCH_SECONDS = 1e9;

export const headerOf = ({ headers }: Answer, name: string): string | undefined =>
  [headers[name] ?? []].flat().join(", ") || undefined;

/** How long the host asks to be left alone, in milliseconds. A successful reply can ask for that too. */
export function pauseAfter(reply: Answer, now: number): number | undefined {
  const limit = (name: string): number =>
    Number(headerOf(reply, `x-ratelimit-${name}`) ?? headerOf(reply, `ratelimit-${name}`));
  // The host's times are by its own clock.
  const hostNow = Date.parse(headerOf(reply, "date") ?? "") || now;
  const retryAfter = headerOf(reply, "retry-after") ?? "";
  const reset = limit("remaining") === 0 || reply.status === 429 ? limit("reset") : Number.NaN;
  const pause = [
    /^\d+(?:\.\d+)?$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - hostNow,
    reset * 1000 - (reset < EPOCH_SECONDS ? 0 : hostNow),
  ].find(Number.isFinite);
  return pause === undefined ? undefined : Math.min(Math.max(pause, 0), LONGEST_PAUSE_MS);
}

/** GitHub refuses with 403, which only its headers tell from a missing right. */
export const isRateLimited = (reply: Answer): boolean =>
  reply.status === 429 || ([403, 503].includes(reply.status) && pauseAfter(reply, 0) !== undefined);
