import { isRefusedFor, listsField, type Path, type StatusCause } from "../model/index.ts";
import { locate } from "./merge/address.ts";
import { type Decision, differs } from "./merge/decision.ts";
import type { Prediction } from "./predict.ts";

export const isImmutable = (cause: StatusCause): boolean => isRefusedFor(cause, "immutable");

/** `spec.containers[0].env` as a path. */
export const pathOf = ({ field = "" }: StatusCause): string[] =>
  [...field.matchAll(/\[([^\]]*)\]|([^.[]+)/g)].map(([, bracketed, plain]) => bracketed ?? plain ?? "");

export const startsWith = (path: Path, prefix: Path): boolean =>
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
