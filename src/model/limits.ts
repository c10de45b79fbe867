import { formatDuration } from "./duration.ts";
import { TercetError } from "./errors.ts";

const MiB = 1024 * 1024;

/** Each is set by the key `tercet.limits.<name>` in argocd-cm. A name ends in its unit, unless it is a count. */
export const DEFAULT_LIMITS = {
  documentBytes: 16 * MiB,
  fileBytes: 64 * MiB,
  nesting: 200,
  documentNodes: 2_000_000,
  renderBytes: 256 * MiB,
  renderObjects: 50_000,
  archiveBytes: 256 * MiB,
  extractedBytes: 1024 * MiB,
  archiveEntries: 200_000,
  renderSeconds: 180,
  renderMemoryBytes: 2048 * MiB,
  fetchSeconds: 600,
  gitRefsSeconds: 30,
  gitListingBytes: 128 * MiB,
  gitCacheBytes: 10 * 1024 * MiB,
  requestSeconds: 60,
  responseBytes: 500 * MiB,
  hostPages: 1000,
  scriptSeconds: 1,
  scriptBytes: 64 * MiB,
  setApplications: 50_000,
  copySeconds: 7 * 24 * 3600,
  copyBytes: 16 * MiB,
  allCopiesBytes: 128 * MiB,
  webhookBytes: 50 * MiB,
  webhooksInFlightBytes: 256 * MiB,
  webhooksPerSecond: 100,
  apiBodyBytes: 64 * MiB,
  loginBodyBytes: 16 * 1024,
  apiCallsPerSecond: 200,
  streamsPerCaller: 200,
  failedLoginsPerAddress: 5,
  failedLoginsPerAccount: 100,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;

/** The most that a limit can be set to: a timer overflows after 24 days, and deeper nesting would exhaust the stack. */
export const ceilingOf = (name: string): number =>
  name === "nesting" ? 1000 : name.endsWith("Seconds") ? 2_000_000 : Number.MAX_SAFE_INTEGER;

function amount(name: keyof Limits, value: number): string {
  if (name.endsWith("Seconds")) return formatDuration(value * 1000);
  if (!name.endsWith("Bytes")) return value.toLocaleString("en");
  return value < MiB ? `${value} bytes` : `${Number((value / MiB).toFixed(1))} MiB`;
}

/** The error for input over a limit. `what` reads like "big.yaml: the file's size"; `value` is given where known. */
export function overLimit(what: string, limits: Limits, name: keyof Limits, value?: number): TercetError {
  const limit = amount(name, limits[name]);
  const rounded = value === undefined ? undefined : amount(name, value);
  const actual = rounded === undefined ? "" : rounded === limit ? " just" : ` ${rounded},`;
  return new TercetError(
    `${what} is${actual} over the limit of ${limit}. To allow more, set tercet.limits.${name} in argocd-cm.`,
    { code: name === "fetchSeconds" || name === "gitRefsSeconds" ? "repository-silent" : undefined },
  );
}
