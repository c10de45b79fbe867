// Puts Tercet into a cluster: its manifests, the least role that it needs, and the check that Argo CD's controller is off.
// It runs no application.
export { isArgoController, watchForArgo, WORKLOADS } from "./argo-controller.ts";
export { installController } from "./install/controller.ts";
export { crdManifests, installCrds, type Installed } from "./install/crds.ts";
export {
  clusterAdminBinding,
  controllerManifests,
  defaultImage,
  homeManifests,
  type InstallOptions,
} from "./install/manifests.ts";
export { needsOf, type Workplace } from "./least-privilege/needs.ts";
export { absentOf, type Account, deriveRole, groundsOf, roleNameOf } from "./least-privilege/role.ts";
