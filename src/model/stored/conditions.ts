import { deniedAccountIn } from "../classify/kubernetes.ts";
import type { Problem } from "../errors.ts";
import { type Filled, form, readForm, writeForm } from "./forms.ts";

const CONDITIONS = {
  "sync-failed": form`The last sync failed: ${"failure"}`,
  "sync-stopped": form`Automated sync has stopped for this revision. Push a commit, or sync by hand. The last sync failed: ${"failure"}`,
  "empty-render": form`Git renders no objects, so pruning would delete everything. If that is meant, ${"fix"}`,
  "rolled-back-failed": form`Revision ${"bad"} failed to sync (${"why"}). It was rolled back to ${"good"}, which is held until Git moves.`,
  "rolled-back-degraded": form`Revision ${"bad"} turned Degraded (${"why"}). It was rolled back to ${"good"}, which is held until Git moves.`,
  "rollback-asked": form`A rollback to ${"good"} was asked for by ${"user"}. No automated sync runs until Git renders something new or someone syncs.`,
  "rolled-back": form`It was rolled back to ${"good"} by ${"user"}. That holds until Git renders something new or someone syncs.`,
  autoscaled: form`${"object"}: an autoscaler sets ${"field"}, and so does Git. No automated sync reverts it. Remove replicas from Git, or add this to the Application's spec:\n${"entry"}`,
  contested: form`${"object"}: ${"manager"} keeps changing ${"field"} back, so it is healed less and less often. Make Git agree with it, or add this to the Application's spec:\n${"entry"}`,
};

/** What the policy has against a sync. A condition that only tells of a wait holds a `Wait`. */
export type PolicyCondition = Filled<typeof CONDITIONS>;

export const writeCondition = (condition: PolicyCondition): string => writeForm(CONDITIONS, condition);
export const readCondition = (message = ""): PolicyCondition | undefined => readForm(CONDITIONS, message);

/** Where the fault of a `ComparisonError` lies. `kinds` are those of the application's objects. */
export const readComparisonError = (
  message: string,
  kinds: readonly string[],
): { place: "resource" | "cluster" | "source"; deniedAccount?: string } => ({
  place: kinds.some((kind) => message.startsWith(`${kind} `))
    ? "resource"
    : /\bcluster at\b|\bAPI server\b/.test(message)
      ? "cluster"
      : "source",
  deniedAccount: deniedAccountIn(message),
});

/** Any stored failure: its first sentence is the cause, and the rest of its first line the fix. */
export const readProblem = (message: string): Problem => ({
  cause: message.replace(/:\n/, ": ").split(/\n|(?<=\.) (?=[A-Z])/)[0] ?? "",
  fix: /\. ([A-Z].*)$/.exec(message.split("\n")[0] ?? "")?.[1],
});
