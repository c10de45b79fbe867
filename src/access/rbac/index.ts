export { type Derived, deriveRules, type Footprint, namespaceRules } from "./derive.ts";
export { resourceLookup } from "./kinds.ts";
export {
  MADE_BY_TERCET,
  namespaceManifest,
  rbacListYaml,
  rbacManifests,
  type RbacSubject,
  rbacYaml,
  subjectFor,
} from "./manifests.ts";
export {
  beyond,
  describePermission,
  minimal,
  type Permission,
  permissionId,
  permissionsOf,
  RBAC_GROUP,
  rulesOf,
} from "./permission.ts";
export { wayToAdmin } from "./risks.ts";
export { grantedBy } from "./roles.ts";
