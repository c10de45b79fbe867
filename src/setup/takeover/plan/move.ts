import { applicationKey, didYouMean, TercetError } from "../../../model/index.ts";
import { counted } from "../../../views/index.ts";
import { type Found, inRoles, isArgoOn, type Part, partsOf, replicasOf, type Role } from "../found.ts";
import { type Change, targetOf } from "../record.ts";
import { awaitReady, awaitStopped, note, scaleDown, stagesOf, type Step, type TakeoverPlan } from "../steps.ts";
import { isAutomated, isSyncing, takeoverFreezeOf } from "../verdicts.ts";
import { commitsNeeded, keeperFindings, pauseAutoscalers } from "./keepers.ts";
import { policiesPlan } from "./policies.ts";
import { rightsPlan } from "./rights.ts";
import { servicesPlan } from "./services.ts";
import { settingsPlan } from "./settings.ts";
import { type TercetChoices, tercetPlan } from "./tercet.ts";
import { trustPlan } from "./trust.ts";

export interface MoveChoices extends TercetChoices {
  /** Applications, as `namespace/name`, that stay frozen, and whose verdicts stop nothing. */
  readonly held?: readonly string[];
}

function controllerOf(found: Found): Part {
  const [controller] = inRoles(partsOf(found), "controller");
  if (controller) return controller;
  throw new TercetError(
    `Argo CD's application controller is not in the namespace ${found.home.namespace}. If it is in another, name that with --namespace. Without Argo CD, use "tercet install".`,
  );
}

function checkHeld({ applications }: Found, held: readonly string[]): void {
  const known = applications.map(applicationKey);
  const absent = held.find((key) => !known.includes(key));
  if (absent) throw new TercetError(`There is no Application ${absent} to hold.${didYouMean(absent, known)}`);
}

const changeOf = (step: Step): Change[] => {
  if (step.kind === "patch") return [{ object: step.target, restore: step.restore }];
  // Its arguments, image and variables lie in the template.
  return step.kind === "apply"
    ? [{ object: targetOf(step.object), restore: { spec: { replicas: 0, template: {} } } }]
    : [];
};

/**
 * What is left to do, also after an interruption. Tercet stands by before Argo CD stops, and starts to write by itself,
 * so that the Applications have a controller wherever this is cut off.
 */
export function planMove(found: Found, choices: MoveChoices = {}): TakeoverPlan {
  const [parts, controller, { held = [] }] = [partsOf(found), controllerOf(found), choices];
  checkHeld(found, held);
  const tercet = tercetPlan(found, controller, choices);
  const { deployment } = tercet;
  const preparations = [
    settingsPlan(found),
    trustPlan(found),
    tercet,
    rightsPlan(found, deployment),
    policiesPlan(found, deployment),
  ];
  const services = servicesPlan(found, deployment);

  const stop = (...roles: Role[]): Step[] =>
    inRoles(parts, ...roles).flatMap(({ workload }) => [...pauseAutoscalers(found, workload), ...scaleDown(workload)]);
  const stopped = (...roles: Role[]): Step[] => inRoles(parts, ...roles).map(({ workload }) => awaitStopped(workload));
  const controllers: Role[] = ["sets", "controller", "notifications"];
  const isSwitching = isArgoOn(found) || !found.record?.checked;
  const automated = found.applications.filter((each) => isAutomated(each) && !isSyncing(each));
  const freeze: Step = {
    kind: "freeze",
    says: `Note Argo CD's verdicts, and freeze ${counted(automated.length, "automated application")} for the check`,
    anew: isArgoOn(found),
    held,
  };
  const switching: Step[] = [
    ...(isArgoOn(found) ? [{ kind: "await-syncs", says: "Give running syncs a moment to end" } as const] : []),
    // This one would take the freezes off.
    ...stop("sets"),
    ...stopped("sets"),
    freeze,
    ...stop("controller", "notifications"),
    ...stopped("controller", "notifications"),
  ];
  const unfreeze: Step = {
    kind: "unfreeze",
    says: `Unfreeze the applications${held.length > 0 ? `, but for ${held.join(", ")}` : ""}`,
  };
  const checking: Step[] = [
    { kind: "check", says: "Have Tercet compare each application, and check that its verdict is Argo CD's", held },
    unfreeze,
  ];
  const isFrozen = found.applications.some((each) => takeoverFreezeOf(each)?.until);

  const starting = [...preparations.flatMap(({ steps }) => steps), ...tercet.start];
  const stopping = isSwitching ? switching : stop(...controllers);
  const rest = [...services.steps, ...stop("server", "repo")];
  const stages = stagesOf({
    "Start Tercet on standby": [
      ...starting,
      ...(starting.length > 0 || isSwitching || rest.length > 0 ? [awaitReady(deployment)] : []),
    ],
    "Stop Argo CD's controllers": stopping,
    "Check the verdicts": isSwitching ? checking : isFrozen ? [unfreeze] : [],
    "Move the server": rest,
  });
  const changes = stages.flatMap(({ steps }) => steps).flatMap(changeOf);
  const hasDex = inRoles(parts, "dex").some(({ workload }) => replicasOf(workload) > 0);
  const left = `${hasDex ? "Dex keeps running, for Tercet's single sign-on. " : ""}Redis keeps running. Tercet does not use it, but the way back does.`;
  return {
    stages,
    findings: [
      ...commitsNeeded(found, changes, "Before the move"),
      ...[...preparations, services].flatMap(({ findings }) => findings),
      ...keeperFindings(found, controller.workload),
      note(left),
    ],
  };
}
