// The home namespace: settings, projects, and the Secrets of clusters and repositories, read once or kept current.
// It says where an application may deploy. It knows nothing of comparing or syncing.
export {
  type Admission,
  admit,
  admitSources,
  findProject,
  placementFault,
  requireProject,
  signaturesOf,
  verifiedRevision,
} from "./admission.ts";
export { normalizeServer, type Reach, type RegisteredCluster, registeredClusters } from "./clusters.ts";
export { contentOf, type Copy, holdsCopies, NO_COPIES, type Origin, pack, sizeOf } from "./copies/format.ts";
export { readCopies, type SavedBundle, storeCopies, sweepCopies } from "./copies/store.ts";
export { connectTo, knownClusters, resolveDestination, UnregisteredCluster } from "./destination.ts";
export { GPG_KEYS, type Home, homeFrom, readHome, settingsFaults } from "./home.ts";
export { KeptObject } from "./kept-object.ts";
export {
  APPLICATION_SETS,
  APPLICATIONS,
  CONFIG_MAPS,
  dataOf,
  EVENTS,
  NAMESPACES,
  PROJECTS,
  SECRETS,
} from "./resources.ts";
export { HomeWatch, limitHome } from "./watch.ts";
