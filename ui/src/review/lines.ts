import type { ChildDeletion, DeletedObject, DeletionView, PlanView } from "../api/types.ts";
import { shortRevision } from "../text/format.ts";
import { objectName } from "../text/objects.ts";

type Deleted = Pick<DeletionView, "resources" | "hooks" | "warnings">;
type Family = Partial<Deleted> & { readonly children?: readonly ChildDeletion[] };

/** The lines of an application and of those that go with it. A child's say whose they are. */
function across({ children = [], ...own }: Family, linesOf: (each: Deleted) => string[]): string[] {
  return [
    ...linesOf({ resources: [], hooks: [], warnings: [], ...own }),
    ...children.flatMap((child) => linesOf(child).map((line) => `${line} (of ${child.name})`)),
  ];
}

export const objectLines = (family: Family, action: DeletedObject["action"]): string[] =>
  across(family, ({ resources }) =>
    resources
      .filter((each) => each.action === action)
      .map((each) => `${objectName(each)}${each.blocker ? `: ${each.blocker.why}` : ""}`),
  );

export const hookLines = (family: Family): string[] =>
  across(family, ({ hooks }) => hooks.map((hook) => `${hook.phase}: ${objectName(hook)}`));

export const warningLines = (family: Family): string[] => across(family, ({ warnings }) => [...warnings]);

export const childLines = ({ children = [] }: Family): string[] =>
  children.map(({ name, cascade }) => `${name}, ${cascade ? "with its objects" : "which leaves its objects behind"}`);

export const deletionLines = (family: Family): string[] => [
  ...[...objectLines(family, "delete"), ...objectLines(family, "confirm")].map((line) => `delete ${line}`),
  ...hookLines(family).map((line) => `run ${line}`),
];

export const planLines = ({ revisions = [], waves }: PlanView): string[] => [
  `revision ${revisions.map(shortRevision).join(", ")}`,
  ...waves
    .flatMap(({ tasks }) => tasks)
    .filter(({ action }) => action !== "none" && action !== "keep" && action !== "hook")
    .map((task) => `${task.action} ${objectName(task)}${task.message ? `: ${task.message}` : ""}`),
];

/** What to tell someone who has agreed to the first of two plans. */
export function newsBetween(before: readonly string[], after: readonly string[]): string[] {
  const [old, present] = [new Set(before), new Set(after)];
  const news = [
    ...after.flatMap((line) => (old.has(line) ? [] : `Now: ${line}`)),
    ...before.flatMap((line) => (present.has(line) ? [] : `No longer: ${line}`)),
  ];
  return news.length > 0 ? news : ["It has the same steps, but the Application or a value in the cluster has changed."];
}
