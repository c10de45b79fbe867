import { type Comparison, type Context, summarize } from "../../engine/index.ts";
import { findProject, type Home } from "../../home/index.ts";
import {
  ANNOTATION,
  type Application,
  automationOf,
  describeFreeze,
  freezeOf,
  isUnderWay,
  stateOf,
} from "../../model/index.ts";
import { closedWindowFor, decide } from "../../policy/index.ts";
import { counted } from "../../views/index.ts";

/** What the controller would do by itself. */
export interface Automation {
  readonly applies: boolean;
  readonly prunes: boolean;
  readonly words: string;
}

const waits = (words: string): Automation => ({ applies: false, prunes: false, words });

/** Asks the controller's own policy, as if the comparison were its next one. */
export async function automationFor(
  context: Context,
  comparison: Comparison,
  home: Home,
  overLimit: boolean,
): Promise<Automation> {
  const { application, clock } = context;
  const automated = automationOf(application.spec);
  const cluster = home.clusters.find(({ server, skipReconcile }) => skipReconcile && server === context.server);
  const summary = await summarize(context, comparison);
  // A sync that runs now will be over by then.
  const { operationState, ...rest } = application.status ?? {};
  const idle = { ...application, operation: undefined, status: isUnderWay(operationState) ? rest : application.status };
  const project = findProject(home, application.spec.project);
  const situation = { application: idle, summary, project, cluster, now: clock.now() };
  const { due, blocker, conditions } = decide(situation);
  if (blocker?.gate === "skipped")
    return waits(
      `It would not sync by itself: ${cluster ? "its cluster" : "it"} has the annotation ${ANNOTATION.skipReconcile}.`,
    );
  const freeze = freezeOf(application, situation.now);
  if (freeze) return waits(`It would not sync by itself while it is ${describeFreeze(freeze)}.`);
  if (!automated) return waits("It would not sync by itself: its sync is manual.");
  const isPruneLeft = !automated.prune && summary.pending.some(({ prune }) => prune);
  const asking = automated.prune ? summary.resources.filter((each) => each.requiresDeletionConfirmation).length : 0;
  const held = `${counted(asking, "object")} only once that is confirmed`;
  if (due.kind === "none" || (blocker && !blocker.defers)) {
    const said = conditions.find(
      ({ type }) => type !== "PruneConfirmationWarning" && type !== "SyncWindowWarning",
    )?.message;
    if (!said && asking > 0) return waits(`It would not sync by itself, and would prune ${held}.`);
    const otherwise = isPruneLeft
      ? "Its automated sync does not prune."
      : summary.pending.length > 0
        ? "Its automated sync does not revert drift."
        : summary.status === "OutOfSync"
          ? "It would have nothing to write or to prune."
          : "No object would differ, and hooks alone start no sync.";
    return waits(`It would not sync by itself. ${said ?? otherwise}`);
  }
  if (overLimit) return waits("Its automated sync would write nothing until someone confirms what it prunes.");
  const but = isPruneLeft
    ? ", but prune nothing until someone syncs with --prune"
    : asking > 0
      ? `, but prune ${held}`
      : "";
  const closed = blocker?.gate === "window" && closedWindowFor(situation);
  const words = [
    `It would sync by itself${but}.`,
    ...(closed ? [`A sync window holds it back for now. ${closed.message}`] : []),
  ];
  return { applies: true, prunes: Boolean(automated.prune), words: words.join(" ") };
}

/** Tercet goes by what a commit renders. Argo CD goes by the commit, as does Tercet until it has a state of its own. */
export function setOffByAnyCommit(stored: Application): string | undefined {
  const automated = automationOf(stored.spec);
  const isDue = (stored.status?.resources ?? []).some(
    ({ status, requiresPruning }) => status === "OutOfSync" && (!requiresPruning || automated?.prune),
  );
  if (!automated || automated.selfHeal || freezeOf(stored) || !isDue || stateOf(stored).deployed !== undefined)
    return undefined;
  const { name } = stored.metadata;
  return `The merge does not change ${name}, but it is OutOfSync already, and any new commit sets off its automated sync. To see what that does: tercet diff ${name}`;
}
