import {
  isCrd,
  isNamespace,
  isPermissionDenied,
  isRefusedFor,
  kindId,
  type KubeObject,
  missingNamespaceOf,
  namesIn,
  numberAt,
  objectsAt,
  type Refusal,
  stringAt,
} from "../model/index.ts";
import { isCustom } from "./kind-order.ts";
import type { Task } from "./plan.ts";

/** Whether a task can change what the cluster admits. */
const shiftsAdmission = (task: Task): boolean =>
  task.action !== "apply" ||
  isCustom(task.key) ||
  isNamespace(task.key) ||
  isCrd(task.key) ||
  task.key.group === "admissionregistration.k8s.io" ||
  ["ResourceQuota", "LimitRange"].includes(task.key.kind);

/** Whether a refusal stops the sync before its first write. It does unless one of the earlier writes may cure it. */
export function blocksSync(task: Task, refusal: Refusal, earlier: readonly Task[]): boolean {
  const { code } = refusal;
  if (code >= 500 || code === 409 || code === 429 || isRefusedFor(refusal, "no-dry-run")) return false;
  if (isPermissionDenied(refusal)) return true;
  const namespace = missingNamespaceOf(refusal);
  if (namespace) {
    const mayCreate = (other: Task): boolean =>
      isNamespace(other.key) ? other.key.name === namespace : other.action === "hook" || isCustom(other.key);
    return !earlier.some((other) => other.key.namespace !== namespace && mayCreate(other));
  }
  if (isRefusedFor(refusal, "policy", "quota")) {
    return !(isCustom(task.key) ? earlier.length > 0 : earlier.some(shiftsAdmission));
  }
  if (isRefusedFor(refusal, "allocated")) return !earlier.some(({ key }) => key.kind === "Service");
  // What is left of these two is a reference to something missing: a Role, a ServiceAccount, a PriorityClass.
  return code === 403 || code === 404
    ? earlier.length === 0 && !isRefusedFor(refusal, "default-service-account")
    : true;
}

const ADMISSION_KINDS = ["ResourceQuota", "LimitRange", "Policy", "ClusterPolicy"];

const addressesOf = (service: KubeObject): unknown[] =>
  [
    stringAt(service, "spec", "clusterIP")?.replace("None", ""),
    numberAt(service, "spec", "healthCheckNodePort"),
    ...objectsAt(service, "spec", "ports").map(({ nodePort }) => nodePort),
  ].filter(Boolean);

/** Those of a sync's remaining prunes that the server has refused a write because of. */
export function prunesInTheWay(task: Task, refusal: Refusal, prunes: readonly Task[]): Task[] {
  if (isPermissionDenied(refusal)) return [];
  const alike = prunes.filter(({ key }) => kindId(key) === kindId(task.key));
  if (isRefusedFor(refusal, "allocated")) {
    const wanted = addressesOf(task.object);
    return alike.filter(({ object }) => addressesOf(object).some((address) => wanted.includes(address)));
  }
  const words = namesIn(refusal);
  const isNamed = ({ key, object }: Task): boolean =>
    [key.name, ...objectsAt(object, "webhooks").map((each) => stringAt(each, "name") ?? "")].some((name) =>
      words.has(name),
    );
  const refusing = prunes.filter(
    (each) =>
      (each.key.group === "admissionregistration.k8s.io" || ADMISSION_KINDS.includes(each.key.kind)) && isNamed(each),
  );
  if (refusing.length > 0) return refusing;
  // One at a time, so that no more go than the quota needs.
  if (isRefusedFor(refusal, "quota"))
    return alike.filter(({ key }) => key.namespace === task.key.namespace).slice(0, 1);
  // A name alone proves nothing: it may be a word of the message, or a value of the refused object.
  return isRefusedFor(refusal, "clash") ? alike.filter((each) => each.key.name !== task.key.name && isNamed(each)) : [];
}
