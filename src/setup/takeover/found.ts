import type { Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  type JsonObject,
  type KubeObject,
  numberAt,
  objectAt,
  objectsAt,
  stringAt,
  stringsAt,
} from "../../model/index.ts";
import { isArgoController, isArgoNotifier, isArgoSetController } from "../argo-controller.ts";
import { CONTROLLER_NAME, PART_OF_LABEL } from "../install/manifests.ts";
import type { TakeoverRecord } from "./record.ts";

/** What the cluster holds, as far as a move depends on it. Both plans are functions of this alone. */
export interface Found {
  readonly home: Home;
  readonly applications: readonly Application[];
  readonly sets: readonly ApplicationSet[];
  /** The home namespace's workloads, Services, policies, autoscalers, accounts and ConfigMaps, and the Secrets that Argo CD's pods name. */
  readonly objects: readonly KubeObject[];
  /** RoleBindings and ClusterRoleBindings. */
  readonly bindings: readonly KubeObject[];
  /** Those of other namespaces may not be listed. */
  readonly seesOnlyHomeBindings?: boolean;
  /** The Deployments of Argo CD's operator. Absent where they may not be listed, or nothing is an operator's. */
  readonly operators?: readonly KubeObject[];
  readonly record?: TakeoverRecord;
}

export type Role = "controller" | "sets" | "notifications" | "server" | "repo" | "dex";

/** One of Argo CD's workloads. */
export interface Part {
  readonly role: Role;
  readonly workload: KubeObject;
  /** The one that runs Argo CD's program. */
  readonly container: JsonObject;
}

const PROGRAMS: Readonly<Record<Role, readonly string[]>> = {
  controller: ["argocd-application-controller"],
  sets: ["argocd-applicationset-controller"],
  notifications: ["argocd-notifications", "argocd-notifications-controller"],
  server: ["argocd-server"],
  repo: ["argocd-repo-server"],
  dex: ["argocd-dex", "argocd-dex-server"],
};

/** Whatever `serve` leaves work to must be stopped, so the controllers are told as it tells them. */
const CONTROLLERS: Partial<Record<Role, (workload: KubeObject) => boolean>> = {
  controller: isArgoController,
  sets: isArgoSetController,
  notifications: isArgoNotifier,
};

const NAME_LABEL = "app.kubernetes.io/name";

export const podOf = (workload: KubeObject): JsonObject => objectAt(workload, "spec", "template", "spec");

export const podLabelsOf = (workload: KubeObject): Record<string, string> =>
  objectAt(workload, "spec", "template", "metadata", "labels") as Record<string, string>;

export const replicasOf = (workload: KubeObject): number => numberAt(workload, "spec", "replicas") ?? 1;

export const accountOf = (workload: KubeObject): string => stringAt(podOf(workload), "serviceAccountName") || "default";

export const ofKind = ({ objects }: Pick<Found, "objects">, ...kinds: string[]): KubeObject[] =>
  objects.filter(({ kind }) => kinds.includes(kind));

export const named = (found: Pick<Found, "objects">, kind: string, name: unknown): KubeObject | undefined =>
  ofKind(found, kind).find(({ metadata }) => metadata.name === name);

/** A container's command line. A shell's script is split into its words. */
export function wordsOf(container: JsonObject): string[] {
  const words = [...stringsAt(container, "command"), ...stringsAt(container, "args")];
  return words[1] === "-c" ? words.slice(2).flatMap((script) => script.trim().split(/[\s\\]+/)) : words;
}

/** Only the words before the flags count: a proxy or the Image Updater names argocd-server as an address. */
function runsOneOf(container: JsonObject, programs: readonly string[]): boolean {
  const words = wordsOf(container);
  const flag = words.findIndex((word) => /^--?\w/.test(word));
  return words.slice(0, flag < 0 ? undefined : flag).some((word) => programs.includes(word.replace(/^\/.*\//, "")));
}

export function partsOf(found: Pick<Found, "objects">): Part[] {
  return ofKind(found, "StatefulSet", "Deployment").flatMap((workload) => {
    const containers = objectsAt(podOf(workload), "containers");
    for (const [role, programs] of Object.entries(PROGRAMS) as [Role, string[]][]) {
      const running = containers.find((each) => runsOneOf(each, programs));
      const isNamed = CONTROLLERS[role]?.(workload) ?? programs.includes(podLabelsOf(workload)[NAME_LABEL] ?? "");
      const container = running ?? (isNamed ? containers[0] : undefined);
      if (container) return { role, workload, container };
    }
    return [];
  });
}

/** In the order of the roles. */
export const inRoles = (parts: readonly Part[], ...roles: Role[]): Part[] =>
  roles.flatMap((wanted) => parts.filter(({ role }) => role === wanted));

/** Tercet's own Deployment, which a chart names after its release. */
export const tercetIn = (found: Pick<Found, "objects">): KubeObject | undefined =>
  ofKind(found, "Deployment").find(
    ({ metadata: { labels } }) => labels?.[PART_OF_LABEL] === "tercet" && labels[NAME_LABEL] === CONTROLLER_NAME,
  );

/** Whether Argo CD's application controller is switched on. */
export const isArgoOn = (found: Found): boolean =>
  inRoles(partsOf(found), "controller").some(({ workload }) => replicasOf(workload) > 0);
