import { windowBlock } from "../../access/index.ts";
import { findingsOf, planAutomation } from "../../controller/index.ts";
import { type Comparison, type Context, findProject, type Home } from "../../engine/index.ts";
import { ANNOTATION, annotationOf, type Application, automationOf, isTrue, stateOf } from "../../model/index.ts";
import { counted } from "../views/text.ts";

/** What the controller would do by itself. */
export interface Automation {
  readonly applies: boolean;
  readonly prunes: boolean;
  readonly words: string;
}

const waits = (words: string): Automation => ({ applies: false, prunes: false, words });

/** Asks the controller's own policy, as if the comparison were its next one. */
export function automationFor(context: Context, comparison: Comparison, home: Home, overLimit: boolean): Automation {
  const { application, clock } = context;
  const automated = automationOf(application.spec);
  const isClusterSkipped = home.clusters.some(
    ({ server, skipReconcile }) => skipReconcile && server === context.server,
  );
  if (isClusterSkipped || isTrue(annotationOf(application, ANNOTATION.skipReconcile))) {
    return waits(
      `It would not sync by itself: ${isClusterSkipped ? "its cluster" : "it"} has the annotation ${ANNOTATION.skipReconcile}.`,
    );
  }
  if (!automated) return waits("It would not sync by itself: its sync is manual.");
  const findings = findingsOf(context, comparison);
  const plan = planAutomation(application, findings, new Map(), clock.now());
  const isPruneLeft = !automated.prune && findings.pending.some(({ prune }) => prune);
  const asking = automated.prune ? findings.resources.filter((each) => each.requiresDeletionConfirmation).length : 0;
  const held = `${counted(asking, "object")} only once that is confirmed`;
  if (plan.kind === "rest") {
    const blocker = plan.conditions?.find(({ type }) => type !== "PruneConfirmationWarning")?.message;
    if (!blocker && asking > 0) return waits(`It would not sync by itself, and would prune ${held}.`);
    const idle = isPruneLeft
      ? "Its automated sync does not prune."
      : findings.pending.length > 0
        ? "Its automated sync does not revert drift."
        : findings.status === "OutOfSync"
          ? "It would have nothing to write or to prune."
          : "No object would differ, and hooks alone start no sync.";
    return waits(`It would not sync by itself. ${blocker ?? idle}`);
  }
  if (overLimit) return waits("Its automated sync would write nothing until someone confirms what it prunes.");
  const but = isPruneLeft
    ? ", but prune nothing until someone syncs with --prune"
    : asking > 0
      ? `, but prune ${held}`
      : "";
  const project = findProject(home, application.spec.project);
  const closed = project && windowBlock(project, application, { manual: false, now: clock.now() });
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
  if (!automated || automated.selfHeal || !isDue || stateOf(stored).deployed !== undefined) return undefined;
  const { name } = stored.metadata;
  return `The merge does not change ${name}, but it is OutOfSync already, and any new commit sets off its automated sync. To see what that does: tercet diff ${name}`;
}
