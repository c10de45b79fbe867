import { withQuery } from "../api/http.ts";
import type { AppId, Application, OriginView, SetMember, SetSummary, SetView } from "../api/types.ts";
import { matchesWords, shortRevision } from "../text/format.ts";

export const setPath = ({ namespace, name }: AppId, tab = ""): string =>
  `/applicationsets/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}${tab && `/${tab}`}`;

export const setUrl = (api: string, { namespace, name }: AppId, below = ""): string =>
  withQuery(`${api}/applicationsets/${encodeURIComponent(name)}${below}`, { appsetNamespace: namespace });

/** The set that has generated an application. */
export function setOf({
  metadata: { namespace = "", ownerReferences },
}: Pick<Application, "metadata">): AppId | undefined {
  const name = ownerReferences?.find(({ kind }) => kind === "ApplicationSet")?.name;
  return typeof name === "string" ? { namespace, name } : undefined;
}

const rankOf = ({ awaitsConfirmation, state }: SetSummary): number =>
  awaitsConfirmation ? -1 : ["problem", "working", "well"].indexOf(state);

/** Those that the search finds, the worst first. */
export const setsMatching = (search: string, sets: readonly SetSummary[]): SetSummary[] =>
  sets
    .filter(({ name, project, generators, why }) => matchesWords(search, [name, project, ...generators, why].join(" ")))
    .sort((a, b) => rankOf(a) - rankOf(b));

export function originText({ generator, item, repoURL, revision }: OriginView): string {
  return `${generator}: ${item}${repoURL ? ` in ${repoURL}` : ""}${revision ? ` at ${shortRevision(revision)}` : ""}`;
}

export const membersMatching = (search: string, members: readonly SetMember[]): SetMember[] =>
  members
    .filter(({ name, sync, health, problem, origins }) =>
      matchesWords(search, [name, sync, health, problem, ...origins.map(originText)].join(" ")),
    )
    .sort((a, b) => Number(b.dropped) - Number(a.dropped) || Number(Boolean(b.problem)) - Number(Boolean(a.problem)));

export interface RolloutStep {
  readonly title: string;
  readonly rule: string;
  readonly state: "done" | "current" | "waiting" | "outside";
  readonly members: readonly SetMember[];
}

export function rolloutOf({ steps, applications }: Pick<SetView, "steps" | "applications">): RolloutStep[] {
  const at = (step: number): SetMember[] => applications.filter(({ rollout }) => rollout?.step === step);
  // Until the controller has sorted them into steps, none is done.
  const isSorted = applications.some(({ rollout }) => rollout);
  const isDone = (step: number): boolean => isSorted && at(step).every(({ rollout }) => rollout?.status === "Healthy");
  const current = steps.findIndex((_, index) => !isDone(index + 1));
  const listed = steps.map(
    ({ selector, maxUpdate }, index): RolloutStep => ({
      title: `Step ${index + 1}`,
      rule: `${selector || "every application"}${maxUpdate ? `, at most ${maxUpdate} at once` : ""}`,
      state: isDone(index + 1) ? "done" : isSorted && index === current ? "current" : "waiting",
      members: at(index + 1),
    }),
  );
  const outside = {
    title: "In no step",
    rule: "the set does not sync these",
    state: "outside",
    members: at(-1),
  } as const;
  return steps.length > 0 && outside.members.length > 0 ? [...listed, outside] : listed;
}

/** The Applications of a deletion that waits, each with what becomes of its objects. */
export function doomedOf({ heldDeletion, applications }: Pick<SetView, "heldDeletion" | "applications">): string[] {
  const names = new Set(heldDeletion?.applications);
  return applications
    .filter(({ name }) => names.has(name))
    .map(({ name, cascades }) => `${name}, ${cascades ? "with its objects" : "but its objects stay"}`);
}

/** The controller's question ends in a command, for those who have no button. */
export const withoutCommand = (question: string): string => question.replace(/\s*To confirm: .*/s, "");
