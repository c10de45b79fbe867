import {
  isObject,
  isRefusedFor,
  type Json,
  jsonEqual,
  listsField,
  own,
  type Path,
  type StatusCause,
  valueAt,
} from "../model/index.ts";
import { locate } from "./merge/address.ts";
import { type Decision, differs, siteId, stays } from "./merge/decision.ts";
import type { Site } from "./merge/site.ts";
import type { Concessions, Prediction } from "./predict.ts";

export const isImmutable = (cause: StatusCause): boolean => isRefusedFor(cause, "immutable");

/** `spec.containers[0].env` as a path. */
const pathOf = ({ field = "" }: StatusCause): string[] =>
  [...field.matchAll(/\[([^\]]*)\]|([^.[]+)/g)].map(([, bracketed, plain]) => bracketed ?? plain ?? "");

const startsWith = (path: Path, prefix: Path): boolean =>
  prefix.length <= path.length && prefix.every((step, index) => String(step) === String(path[index]));

/** Marks the differences that the server refuses to make. */
export function markImmutable(
  decisions: readonly Decision[],
  { content }: Prediction,
  causes: readonly StatusCause[],
): Decision[] {
  // The server speaks of a Service's address by its plural.
  const fixed = causes
    .filter(isImmutable)
    .flatMap((cause) => [cause, { ...cause, field: cause.field?.replace(/clusterIPs\[0\]$/, "clusterIP") }]);
  const isFixed = (decision: Decision, cause: StatusCause): boolean => {
    const { path } = locate(content, decision.site.address);
    const isExempt = pathOf(cause).length === 1 && listsField(cause, String(path[1]));
    return !isExempt && (startsWith(path, pathOf(cause)) || startsWith(pathOf(cause), path));
  };
  return decisions.map((decision) =>
    differs(decision) && fixed.some((cause) => isFixed(decision, cause))
      ? { ...decision, detail: "immutable" }
      : decision,
  );
}

/** A value in the prediction that Git does not have. */
interface Leftover {
  readonly id: string;
  readonly path: Path;
  readonly value: Json | undefined;
}

interface RejectedField {
  readonly path: Path;
  /** The predicted value at that path. */
  readonly value: Json | undefined;
  readonly reason: string | undefined;
}

type MayHaveCaused = (leftover: Leftover, objection: RejectedField) => boolean;

const parentOf = (path: Path): Path => path.slice(0, -1);
const isChildOf = (path: Path, parent: Path): boolean =>
  parent.length > 0 && path.length === parent.length + 1 && startsWith(path, parent);

/** A mount is also "not found" while its volume is invalid, so that objection is heeded last. */
const isDangling = ({ reason }: RejectedField): boolean => reason === "FieldValueNotFound";

const holdsIt: MayHaveCaused = ({ path }, objection) => startsWith(objection.path, path);

const isItsDuplicate: MayHaveCaused = ({ path, value }, objection) =>
  objection.reason === "FieldValueDuplicate" &&
  isChildOf(path, objection.path.slice(0, -2)) &&
  jsonEqual(own(value, String(objection.path.at(-1))), objection.value);

/** In the order in which they are deleted: what others wrote, and what is left of a struct that Git dropped. */
const LIKELY_CAUSES: readonly (readonly ["others" | "remains", MayHaveCaused])[] = [
  ["others", (it, objection) => (holdsIt(it, objection) && !isDangling(objection)) || isItsDuplicate(it, objection)],
  ["remains", (it, objection) => holdsIt(it, objection) || startsWith(it.path, parentOf(objection.path))],
  ["others", ({ path }, objection) => isObject(objection.value) && isChildOf(path, objection.path)],
  ["others", ({ path }, objection) => !isDangling(objection) && isChildOf(path, parentOf(objection.path))],
  ["others", holdsIt],
];

/**
 * What to try next when the server has rejected a prediction: first to keep what the cluster assigned where Git has an
 * empty string, then to delete the likeliest cause that Git does not have. Nothing gives way to an immutable field.
 */
export function furtherConcessions(prediction: Prediction, causes: readonly StatusCause[]): Concessions | undefined {
  const { content, decisions, concessions } = prediction;
  const clearsValue = decisions.some((it) => differs(it) && it.wanted === "" && it.site.live !== undefined);
  if (clearsValue && !concessions.keepAssigned && causes.some(isImmutable))
    return { ...concessions, keepAssigned: true };

  const located = (sites: readonly Site[]): Leftover[] =>
    [...new Set(sites)]
      .filter(({ address, desired }) => address[0] !== "metadata" && desired == null)
      .map((site) => ({ id: siteId(site), ...locate(content, site.address) }))
      .filter(({ id, value }) => value !== undefined && !concessions.evicted.includes(id));
  const leftovers = {
    others: located(decisions.filter((it) => stays(it) && it.detail !== "autoscaled").map(({ site }) => site)),
    remains: located(decisions.flatMap(({ site }) => site.dropped ?? [])),
  };
  const objections = causes
    .filter((cause) => !isImmutable(cause))
    .map((cause) => ({ path: pathOf(cause), value: valueAt(content, ...pathOf(cause)), reason: cause.reason }));
  for (const [among, mayHaveCaused] of LIKELY_CAUSES) {
    const found = leftovers[among].filter((it) => objections.some((objection) => mayHaveCaused(it, objection)));
    if (found.length > 0) return { ...concessions, evicted: [...concessions.evicted, ...found.map(({ id }) => id)] };
  }
  return clearsValue && !concessions.keepAssigned ? { evicted: [], keepAssigned: true } : undefined;
}
