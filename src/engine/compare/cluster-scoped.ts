import type { GroupKind } from "../../model/index.ts";

const WHOLE_GROUPS = [
  "admissionregistration.k8s.io",
  "apiextensions.k8s.io",
  "apiregistration.k8s.io",
  "flowcontrol.apiserver.k8s.io",
  "node.k8s.io",
  "scheduling.k8s.io",
];

const KINDS = new Map([
  ["", ["Namespace", "Node", "PersistentVolume"]],
  ["certificates.k8s.io", ["CertificateSigningRequest", "ClusterTrustBundle"]],
  ["networking.k8s.io", ["IngressClass", "IPAddress", "ServiceCIDR"]],
  ["rbac.authorization.k8s.io", ["ClusterRole", "ClusterRoleBinding"]],
  ["resource.k8s.io", ["DeviceClass", "ResourceSlice"]],
  ["storage.k8s.io", ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"]],
]);

/** For a render with no cluster to ask. */
export const isBuiltInClusterScoped = ({ group, kind }: GroupKind): boolean =>
  WHOLE_GROUPS.includes(group) || Boolean(KINDS.get(group)?.includes(kind));
