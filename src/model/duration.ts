const UNITS: Readonly<Record<string, number>> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 };
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;
/** Go holds a duration as 64 bits of nanoseconds. */
const LONGEST_MS = 2 ** 63 / 1e6;

/** Milliseconds in a Go duration (`1h30m`, `500ms`) or a bare number of seconds; nothing if it is neither. */
export function parseDuration(text: string): number | undefined {
  if (text === "") return undefined;
  const spelt = /^\d+$/.test(text) ? `${text}s` : text;
  const parts = [...spelt.matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== spelt) return undefined;
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * (UNITS[unit ?? ""] ?? 0), 0);
  return ms <= LONGEST_MS ? ms : undefined;
}

/** The same, where as in Go the only bare number is 0. */
export const parseGoDuration = (text: string): number | undefined =>
  /^\d+$/.test(text) && text !== "0" ? undefined : parseDuration(text);

/** `450ms`, `12s`, `3m20s`, `2h5m`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount ? `${amount}${unit}` : ""))
    .join("");
}

/** RFC 3339 in UTC and whole seconds, as Kubernetes stores times. */
export const timestamp = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
