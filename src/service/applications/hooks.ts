import type { Comparison } from "../../engine/index.ts";
import { hashJson, keyOf, type PlannedHook } from "../../model/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";

/** The hooks that a sync or a deletion runs, and any other that the merge brings. */
export function hooksOf(
  after: Comparison,
  before: Comparison | undefined,
  occasion: "sync" | "deletion",
): PlannedHook[] {
  const known = new Set(before?.desired.hooks.map(({ object }) => hashJson(object)));
  const deleting = occasion === "deletion";
  return after.desired.hooks.flatMap(({ object }) => {
    const key = { ...keyOf(object), name: object.metadata.name ?? `${object.metadata.generateName}*` };
    const changed = !deleting && !known.has(hashJson(object));
    return (hookPhasesOf(object) ?? [])
      .filter((phase) => phase.endsWith("Delete") === deleting || changed)
      .map((phase) => ({ ...key, phase, changed }));
  });
}
