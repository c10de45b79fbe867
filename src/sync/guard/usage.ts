import {
  isObject,
  type Json,
  type KubeObject,
  kindId,
  type ObjectKey,
  objectsAt,
  stringAt,
  valueAt,
} from "../../model/index.ts";

/** The fields by which a pod names another object, each with that object's kind. */
const REFERENCES = new Map([
  ["configMap", "ConfigMap"],
  ["configMapRef", "ConfigMap"],
  ["configMapKeyRef", "ConfigMap"],
  ["secret", "Secret"],
  ["secretRef", "Secret"],
  ["secretKeyRef", "Secret"],
  ["nodePublishSecretRef", "Secret"],
  ["imagePullSecrets", "Secret"],
  ["persistentVolumeClaim", "PersistentVolumeClaim"],
]);

const podSpecOf = (object: KubeObject): Json | undefined =>
  object.kind === "Pod" ? object.spec : valueAt(object, "spec", "template", "spec");

export const runsPods = (object: KubeObject): boolean => objectsAt(podSpecOf(object), "containers").length > 0;

function referencesIn(value: Json | undefined, field: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => referencesIn(item, field));
  if (field === "serviceAccountName" && typeof value === "string") return [`/ServiceAccount/${value}`];
  if (field === "hostPort" && typeof value === "number" && value > 0) return [`hostPort/${value}`];
  if (!isObject(value)) return [];
  const kind = REFERENCES.get(field);
  if (!kind) return Object.entries(value).flatMap(([name, item]) => referencesIn(item, name));
  return ["name", "secretName", "claimName"]
    .flatMap((name) => stringAt(value, name) ?? [])
    .map((name) => `/${kind}/${name}`);
}

const referencesOf = (object: KubeObject): string[] => referencesIn(podSpecOf(object), "");

/** A running pod fails at its next start without one of these. A claim has Kubernetes' own protection. */
export const isNeededByPods = (key: ObjectKey): boolean =>
  ["/ConfigMap", "/Secret", "/ServiceAccount"].includes(kindId(key));

/** Whether a pod, or a workload's template, names that object. */
export const uses = (user: KubeObject, key: ObjectKey): boolean =>
  user.metadata.namespace === key.namespace && referencesOf(user).includes(`${kindId(key)}/${key.name}`);

/** The name under which `neededBy` lists an object. */
export const referenceTo = (key: ObjectKey): string => `${key.namespace}${kindId(key)}/${key.name}`;

/** What a workload's pods name, or a claim's volume. */
export function neededBy(user: KubeObject): string[] {
  const volume = user.kind === "PersistentVolumeClaim" && stringAt(user, "spec", "volumeName");
  return volume
    ? [`/PersistentVolume/${volume}`]
    : referencesOf(user).map((each) => `${user.metadata.namespace}${each}`);
}

/** What the pods of a workload may have to have to themselves: its claims and its host ports. */
export const exclusivesOf = (workload: KubeObject): string[] =>
  referencesOf(workload).flatMap((reference) => {
    if (reference.startsWith("/PersistentVolumeClaim/")) return `${workload.metadata.namespace}${reference}`;
    return reference.startsWith("hostPort/") ? reference : [];
  });
