// Puts Tercet into a cluster: its manifests, the least role that it needs, and the check that Argo CD's controller is off.
// It runs no application.
export { isArgoController, watchForArgo, WORKLOADS } from "./argo-controller.ts";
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
