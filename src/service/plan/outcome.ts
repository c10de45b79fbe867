import type { Comparison } from "../../engine/index.ts";
import { hashJson, keyOf, type PlannedApplication, type PlannedHook } from "../../model/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";
import { applicationOf, type Parental, type Subject } from "./family.ts";

/** What looking at one application has found. */
export interface Outcome extends Parental {
  /** Nothing if the merge does not affect the application. */
  readonly planned?: PlannedApplication;
  readonly warning?: string;
}

export function entryOf(subject: Subject, fields: Partial<PlannedApplication>): PlannedApplication {
  const { name, namespace = "" } = applicationOf(subject).metadata;
  const change = subject.after ? (subject.before ? "changed" : "added") : "removed";
  const empty = { automatic: false, changes: [], drift: [], hooks: [], warnings: [] };
  return { name, namespace, change, parent: subject.parent?.name, ...empty, ...fields };
}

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
