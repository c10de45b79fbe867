// Who may do what: project/ has the rules of AppProjects, policy/ those of argocd-rbac-cm, and rbac/ derives the least
// Kubernetes role that an application needs. It must only decide, and do no I/O.
export { allows, type Caller, type Identity, type Policy, readPolicy, unrestricted } from "./policy/policy.ts";
export { roleLineFault } from "./policy/role-rules.ts";
export { touchedBy } from "./project/change.ts";
export { impersonatedUser } from "./project/impersonation.ts";
export { countsAsOrphan, orphanWarnings } from "./project/orphans.ts";
export { effectiveProject, globalProjectsOf, inheritedBy, type Project } from "./project/project.ts";
export {
  applicationNamespaces,
  destinationViolation,
  kindViolation,
  matchesNamespace,
  mayHoldSets,
  membershipViolation,
  namesObjects,
  objectViolation,
  projectViolations,
} from "./project/rules.ts";
export {
  demandsSignatures,
  localFilesViolation,
  type SignaturePolicy,
  signaturePolicyFor,
} from "./project/signatures.ts";
export { permitsRepository, sourceViolations } from "./project/sources.ts";
export type { SyncWindow } from "./project/schedule.ts";
export { activeWindows, type WindowBlock, windowBlock, windowFault, windowsOf } from "./project/windows.ts";
export * from "./rbac/index.ts";
