// Puts Tercet into a cluster: its manifests, the least role that it needs, the check that Argo CD's controller is off,
// and the takeover from Argo CD. It runs no application.
export { isArgoController, watchArgoStop, watchForArgo, WORKLOADS } from "./argo-controller.ts";
export { installController, type SidecarChoice } from "./install/controller.ts";
export { crdManifests, installCrds, type Installed } from "./install/crds.ts";
export {
  clusterAdminBinding,
  CONTROLLER_NAME,
  controllerManifests,
  defaultImage,
  homeManifests,
  type InstallOptions,
} from "./install/manifests.ts";
export { argoSidecars, type Sidecars, sidecarsOf, withSidecars } from "./install/sidecars.ts";
export { needsOf, type Workplace } from "./least-privilege/needs.ts";
export { absentOf, type Account, deriveRole, groundsOf, roleNameOf } from "./least-privilege/role.ts";
export { type Found, isArgoOn } from "./takeover/found.ts";
export { ignores } from "./takeover/plan/keepers.ts";
export { type MoveChoices, planMove } from "./takeover/plan/move.ts";
export { planUndo } from "./takeover/plan/undo.ts";
export { carryOut, type Outcome, refusalsOf } from "./takeover/run/carry-out.ts";
export { OvertakenError } from "./takeover/run/journal.ts";
export { survey } from "./takeover/run/survey.ts";
export type { TakeoverPlan } from "./takeover/steps.ts";
