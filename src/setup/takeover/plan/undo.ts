import type { Finding } from "../../../api/index.ts";
import { DELETION_HELD } from "../../../appset/index.ts";
import { dataOf } from "../../../home/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  applicationKey,
  applyMergePatch,
  automationOf,
  describeKey,
  freezeOf,
  type Json,
  jsonEqual,
  type JsonObject,
  keyOf,
  type KubeObject,
  numberAt,
  objectAt,
  rollbackOf,
  TercetError,
} from "../../../model/index.ts";
import { someOf } from "../../../sync/index.ts";
import { PART_OF_LABEL } from "../../install/manifests.ts";
import { type Found, inRoles, isArgoOn, partsOf, replicasOf, type Role, tercetIn } from "../found.ts";
import { type Change, isSameTarget, RECORD_NAME, targetOf } from "../record.ts";
import { awaitReady, awaitStopped, blocker, note, stagesOf, type Step, type TakeoverPlan, titleOf } from "../steps.ts";
import { isAutomated, takeoverFreezeOf, verdictOf, verdictsOf } from "../verdicts.ts";
import { commitsNeeded, deployersOf } from "./keepers.ts";

export interface UndoChoices {
  /** Goes back although Argo CD would change applications. */
  readonly force?: boolean;
}

type Recorded = Change & { readonly live: KubeObject };

/** A key that someone has set since is theirs. */
function restoreOf({ live, set, restore = {} }: Recorded): JsonObject {
  if (live.kind !== "ConfigMap") return restore;
  const isUntouched = ([key]: [string, unknown]): boolean => dataOf(live)[key] === objectAt(set, "data")[key];
  const data = Object.entries(objectAt(restore, "data")).filter(isUntouched);
  return data.length > 0 ? { data: Object.fromEntries(data) } : {};
}

function restoreStep(change: Recorded): Step[] {
  const [{ live, object: target }, patch] = [change, restoreOf(change)];
  if (jsonEqual(applyMergePatch(live as Json, patch), live)) return [];
  const replicas = numberAt(patch, "spec", "replicas");
  const says = replicas === undefined ? `Restore ${titleOf(live)}` : `Scale ${titleOf(live)} to ${replicas}`;
  return [{ kind: "patch", says, target, patch }];
}

/** Git or Helm has adopted it, or another object has taken its name. */
const isOthers = (found: Found, { object, live }: Recorded): boolean =>
  live.metadata.labels?.[PART_OF_LABEL] !== "tercet" ||
  annotationOf(live, "meta.helm.sh/release-name") !== undefined ||
  deployersOf(found, object).length > 0;

/** What Argo CD's automation would do at once, that Tercet's does not. */
function dangerOf(found: Found, application: Application): string | undefined {
  const [automation, isHeld] = [automationOf(application.spec), takeoverFreezeOf(application) !== undefined];
  if (isAutomated(application) && freezeOf(application) && !isHeld) return "is frozen, which Argo CD does not heed";
  if (!automation) return undefined;
  if (rollbackOf(application)) return "is rolled back, and Argo CD would deploy what Git has";
  const was = found.record?.verdicts?.[applicationKey(application)];
  const { sync, work, revisions } = verdictOf(application);
  const prunes = work.filter((each) => each.startsWith("prune ") && !was?.work.includes(each));
  // Of one that the move has held, Argo CD has given its own verdict, until the next commit.
  const isAsMoved = isHeld && jsonEqual(revisions, was?.revisions);
  if (automation.prune && sync === "OutOfSync" && prunes.length > 0 && !isAsMoved)
    return `has deletions waiting, and Argo CD would ${someOf(prunes)}`;
  const own = [ANNOTATION.helmValuesFrom, ANNOTATION.helmLookup].find((name) => annotationOf(application, name));
  return own && `uses ${own}, so Argo CD would render it differently`;
}

function dangers(found: Found, { force }: UndoChoices): Finding[] {
  const fix = "Settle that, or turn its automated sync off. --force goes back all the same.";
  const ofApplications = found.applications.flatMap((each) => {
    const danger = dangerOf(found, each);
    return danger ? blocker(`The Application ${each.metadata.name} ${danger}.`, fix) : [];
  });
  const ofSets = found.sets
    .filter(({ status }) => status?.conditions?.some((each) => each.type === DELETION_HELD && each.status === "True"))
    .map(({ metadata }) =>
      blocker(
        `The ApplicationSet ${metadata.name} waits for a confirmation, and Argo CD would delete those Applications at once.`,
        "Confirm it, or have the set generate them again. --force goes back all the same.",
      ),
    );
  const keys = blocker(
    "Tercet has keys for SOPS. Argo CD would apply encrypted files as they are, unless a plugin of its own opens them.",
    "Turn off the automated sync of the applications that use them. --force goes back all the same.",
  );
  const all = [...ofApplications, ...ofSets, ...(found.home.repositories.sopsKeys?.length ? [keys] : [])];
  return all.map((finding) => (force ? note(finding.message) : finding));
}

/**
 * Takes back what the record lists. Argo CD's controller is started first, which puts Tercet on standby, and Tercet is
 * removed only once that is ready. So the Applications have a controller wherever this is cut off.
 */
export function planUndo(found: Found, choices: UndoChoices = {}): TakeoverPlan {
  const { record, home } = found;
  if (!record) {
    throw new TercetError(
      `There is no takeover to undo in the namespace ${home.namespace}: the ConfigMap ${RECORD_NAME} does not exist.`,
    );
  }
  const parts = partsOf(found);
  const changes = record.changes.flatMap((change): Recorded[] => {
    const live = [...found.objects, ...found.bindings].find((each) => isSameTarget(targetOf(each), change.object));
    return live ? [{ ...change, live }] : [];
  });
  const of = (...roles: Role[]): Recorded[] =>
    inRoles(parts, ...roles).flatMap(({ workload }) => changes.filter(({ live }) => live === workload));
  const [servers, helpers] = [of("repo", "server"), of("sets", "notifications")];
  // One that was stopped by hand is not in the record, and must run all the same.
  const unrecorded = (isArgoOn(found) ? [] : inRoles(parts, "controller")).map(
    ({ workload: live }): Recorded => ({ object: targetOf(live), restore: { spec: { replicas: 1 } }, live }),
  );
  const controllers = of("controller").length > 0 ? of("controller") : unrecorded;
  const tercet = tercetIn(found);
  const others = changes.filter((each) => !each.created && ![...servers, ...controllers, ...helpers].includes(each));
  const isService = ({ live }: Recorded): boolean => live.kind === "Service";
  const created = changes.filter((each) => each.created).toReversed();
  const kept = created.filter((each) => isOthers(found, each));
  const owned = created.filter((each) => !kept.includes(each));
  const remove = ({ object: target, live }: Recorded): Step => ({
    kind: "delete",
    says: `Delete ${describeKey(keyOf(live))}`,
    target,
    uid: live.metadata.uid,
  });

  const wasInCharge = record.checked && tercet !== undefined && replicasOf(tercet) > 0;
  const retreat = controllers.map(
    ({ object: target, live }): Step => ({
      kind: "patch",
      says: `Scale ${titleOf(live)} to 0 again, so that Tercet stays in charge`,
      target,
      patch: { spec: { replicas: 0 } },
    }),
  );
  const isSwitching = record.checked && !isArgoOn(found);
  const restoring = (some: readonly Recorded[]): Step[] => some.flatMap(restoreStep);
  const ownDeployment = [...owned, ...others].filter(({ live }) => live === tercet);
  const stages = stagesOf({
    "Start Argo CD's servers": [...restoring(servers), ...servers.map(({ live }) => awaitReady(live))],
    "Start Argo CD's controllers": [
      ...(isSwitching ? [{ kind: "await-syncs", says: "Give running syncs a moment to end" } as const] : []),
      ...restoring(controllers),
      ...controllers.map(({ live }) => awaitReady(live, wasInCharge ? retreat : undefined)),
      ...(record.verdicts
        ? [
            {
              kind: "hand-back",
              says: "Take the move's freezes and Tercet's conditions off the applications",
              refresh: controllers.length > 0,
            } as const,
          ]
        : []),
      ...restoring([...helpers, ...others.filter(isService)]),
    ],
    "Remove Tercet": [
      ...ownDeployment.flatMap((each) => (each.created ? remove(each) : restoreStep(each))),
      ...ownDeployment
        .filter((each) => !each.created && numberAt(each.restore, "spec", "replicas") === 0)
        .map(({ live }) => awaitStopped(live)),
      ...owned.filter(({ live }) => live !== tercet).map(remove),
      ...restoring(others.filter((each) => !isService(each) && each.live !== tercet)),
      { kind: "forget", says: `Delete the record, ConfigMap ${RECORD_NAME}` },
    ],
    "Check the verdicts": isSwitching
      ? [
          {
            kind: "compare",
            says: "Check that Argo CD's verdicts are Tercet's",
            verdicts: verdictsOf(found.applications, home),
          },
        ]
      : [],
  });

  const isGone = ({ object, restore }: Change): boolean =>
    Boolean(numberAt(restore, "spec", "replicas")) && !changes.some((each) => each.object === object);
  const missing = record.changes.filter(isGone).map(({ object: { kind, name } }) => `${kind} ${name}`);
  const gone = blocker(
    `Argo CD cannot be started, since it has lost ${someOf(missing) || "its application controller"}.`,
    "Install that again, and repeat this command.",
  );
  const isLost = missing.length > 0 || inRoles(parts, "controller").length === 0;
  const left = kept.map(({ live }) => titleOf(live));
  return {
    stages,
    findings: [
      ...(isLost ? [gone] : []),
      ...commitsNeeded(
        found,
        [...servers, ...controllers, ...helpers, ...others.filter(isService)],
        "Before you go back",
      ),
      ...(isSwitching ? dangers(found, choices) : []),
      ...(left.length > 0
        ? [note(`Git or Helm now deploys ${someOf(left)}, so that is not deleted.`, "Remove it there.")]
        : []),
    ],
  };
}
