import type { KubeEvent } from "../api/types.ts";

/** How often an event has happened, and when last. Those of the newer API keep both in `series`. */
export const occurrencesOf = ({ series, count, lastTimestamp, eventTime, metadata }: KubeEvent): [number, string?] => [
  series?.count ?? count ?? 1,
  series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp,
];
