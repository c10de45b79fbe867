import { attempt } from "../attempt.ts";
import { isObject } from "../json/json.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { annotationOf, type ObjectMeta } from "../kubernetes/object.ts";
import { printable } from "../printable.ts";
import type { Freeze } from "../public.ts";

const VERSION = 1;

export const LONGEST_FREEZE_REASON = 500;

type Annotated = { readonly metadata: ObjectMeta };

const UNREADABLE: Freeze = { reason: `its annotation ${ANNOTATION.freeze} cannot be read`, unreadable: true };

/** The text of the annotation `tercet.dev/freeze`. */
export const writeFreeze = ({ by, reason, since, until }: Freeze): string =>
  JSON.stringify({ version: VERSION, by, reason, since, until });

/** With a zone, so that every machine reads the same moment. */
const isTime = (value: unknown): value is string =>
  typeof value === "string" && /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)$/.test(value) && Date.parse(value) >= 0;

/** Whoever wrote the annotation meant to stop automation, so one that is damaged or of a later format has no end. */
function readFreeze(text: string): Freeze {
  const stored: unknown = attempt(() => JSON.parse(text));
  if (!isObject(stored) || stored.version !== VERSION) return UNREADABLE;
  const { by, reason, since, until } = stored;
  if (typeof reason !== "string" || (until !== undefined && !isTime(until))) return UNREADABLE;
  return {
    ...(typeof by === "string" && by && { by: by.slice(0, LONGEST_FREEZE_REASON) }),
    reason: reason.slice(0, LONGEST_FREEZE_REASON),
    ...(isTime(since) && { since }),
    ...(until && { until }),
  };
}

/** An Application's freeze, unless its time is up. */
export function freezeOf(application: Annotated, now = Date.now()): Freeze | undefined {
  const text = annotationOf(application, ANNOTATION.freeze);
  const freeze = text === undefined ? undefined : readFreeze(text);
  return freeze?.until && Date.parse(freeze.until) <= now ? undefined : freeze;
}

/** Such as `frozen by ann until 2026-03-01T12:00:00Z (incident 12)`. */
export const describeFreeze = ({ by, until, reason }: Freeze): string =>
  printable(`frozen${by ? ` by ${by}` : ""}${until ? ` until ${until}` : ""} (${reason})`);
