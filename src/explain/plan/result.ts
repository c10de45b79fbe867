import type { PlannedApplication } from "../../model/index.ts";
import { applicationOf, type Parental, type Subject } from "./family.ts";

/** What the merge does to one application. */
export interface PlanResult extends Parental {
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
