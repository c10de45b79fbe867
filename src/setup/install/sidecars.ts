// Carries the sidecars of config management plugins from Argo CD's repository server into Tercet's pod.
import { type JsonObject, type KubeObject, numberAt, objectAt, objectsAt, stringAt } from "../../model/index.ts";
import { DEFAULT_SOCKETS, SIDECARS_VARIABLE, SOCKETS_VARIABLE } from "../../source/index.ts";
import { CONTROLLER_NAME } from "./manifests.ts";

/** What the plugins of one workload need of its pod. */
export interface Sidecars {
  /** The workload's name. */
  readonly from: string;
  readonly names: readonly string[];
  readonly containers: readonly JsonObject[];
  /** Those that fill the sidecars' volumes, such as the one that brings argocd-cmp-server. */
  readonly initContainers: readonly JsonObject[];
  readonly volumes: readonly JsonObject[];
  readonly socketMount: JsonObject | undefined;
  /** Only the user who owns a socket may connect to it. */
  readonly user: number;
  readonly pod: JsonObject;
}

/** On a Deployment whose sidecars an install has put there, and the next must keep. */
export const SIDECARS_ANNOTATION = "tercet.dev/plugins";

const ARGO_USER = 999;
const TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";
const NO_TOKEN = "no-token";

const nameOf = (item: JsonObject): string => stringAt(item, "name") ?? "";
const mountsOf = (container: JsonObject): JsonObject[] => objectsAt(container, "volumeMounts");

const runs = ({ command, args }: JsonObject, program: string): boolean =>
  [command, args].flat().some((word) => typeof word === "string" && word.includes(program));

function socketMountOf(container: JsonObject): JsonObject | undefined {
  const variable = objectsAt(container, "env").find(({ name }) => name === SOCKETS_VARIABLE);
  const folder = stringAt(variable, "value") ?? DEFAULT_SOCKETS;
  return mountsOf(container).find(({ mountPath }) => mountPath === folder || mountPath === `${folder}/`);
}

/** An image may have argocd-cmp-server as its entrypoint, so the mount of the sockets counts too. */
function isSidecar(container: JsonObject): boolean {
  const name = nameOf(container);
  const isHost = name === CONTROLLER_NAME || name.endsWith("repo-server") || runs(container, "argocd-repo-server");
  return !isHost && (runs(container, "argocd-cmp-server") || socketMountOf(container) !== undefined);
}

/** Nothing for a workload that runs no plugin. */
export function sidecarsOf(workload: KubeObject | undefined): Sidecars | undefined {
  const pod = objectAt(workload, "spec", "template", "spec");
  const containers = objectsAt(pod, "containers").filter(isSidecar);
  const inits = objectsAt(pod, "initContainers");
  const all = [...containers, ...inits.filter((each) => each.restartPolicy === "Always" && isSidecar(each))];
  const [first] = all;
  if (!first) return undefined;
  const volumesOf = (some: readonly JsonObject[]): string[] => some.flatMap(mountsOf).map(nameOf);
  const initContainers = inits.filter((each) => volumesOf([each]).some((name) => volumesOf(all).includes(name)));
  const used = volumesOf([...all, ...initContainers]);
  const userOf = (holder: JsonObject): number | undefined => numberAt(holder, "securityContext", "runAsUser");
  return {
    from: workload?.metadata.name ?? "",
    names: all.map(nameOf),
    containers,
    initContainers,
    volumes: objectsAt(pod, "volumes").filter((volume) => used.includes(nameOf(volume))),
    socketMount: all.map(socketMountOf).find(Boolean),
    user: (userOf(first) ?? userOf(pod)) || ARGO_USER,
    pod,
  };
}

/** Those of the first workload that has any, other than Tercet's own. */
export const argoSidecars = (workloads: readonly KubeObject[]): Sidecars | undefined =>
  workloads
    .filter(({ metadata }) => metadata.name !== CONTROLLER_NAME)
    .map(sidecarsOf)
    .find(Boolean);

/** A plugin runs what repositories hold, so it must not get the controller's token. An empty folder takes its place. */
function carried(container: JsonObject, renamed: (item: JsonObject) => JsonObject): JsonObject {
  const mounts = mountsOf(container).filter((mount) => !stringAt(mount, "mountPath")?.startsWith(TOKEN_FOLDER));
  const security = objectAt(container, "securityContext");
  // What a namespace that admits only restricted pods asks for, and one that is not root does not miss.
  const restricted = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
  return {
    ...container,
    securityContext: { ...(security.runAsNonRoot === true && restricted), ...security },
    volumeMounts: [...mounts.map(renamed), { name: NO_TOKEN, mountPath: TOKEN_FOLDER, readOnly: true }],
  };
}

function podWith(own: JsonObject, sidecars: Sidecars): JsonObject {
  const { socketMount, user, pod } = sidecars;
  const ownVolumes = objectsAt(own, "volumes");
  // Tercet's folders hold every repository's files, and for a moment their keys.
  const renamed = (item: JsonObject): JsonObject =>
    ownVolumes.some(({ name }) => name === item.name) ? { ...item, name: `plugin-${nameOf(item)}` } : item;
  const [controller = {}] = objectsAt(own, "containers");
  const { seccompProfile = {}, ...identity } = objectAt(own, "securityContext");
  const host = {
    ...controller,
    env: [
      ...objectsAt(controller, "env"),
      { name: SOCKETS_VARIABLE, value: DEFAULT_SOCKETS },
      { name: SIDECARS_VARIABLE, value: sidecars.names.join(",") },
    ],
    securityContext: { ...objectAt(controller, "securityContext"), ...identity, runAsUser: user },
    volumeMounts: [
      ...mountsOf(controller),
      ...(socketMount ? [{ ...renamed(socketMount), mountPath: DEFAULT_SOCKETS }] : []),
    ],
  };
  const volumes = sidecars.volumes.filter(({ name }) => name !== NO_TOKEN).map(renamed);
  return {
    ...own,
    ...(pod.imagePullSecrets !== undefined && { imagePullSecrets: pod.imagePullSecrets }),
    securityContext: { seccompProfile, ...objectAt(pod, "securityContext") },
    initContainers: sidecars.initContainers.map((each) => carried(each, renamed)),
    containers: [host, ...sidecars.containers.map((each) => carried(each, renamed))],
    volumes: [...ownVolumes, ...volumes, { name: NO_TOKEN, emptyDir: {} }],
  };
}

/** The controller's manifests, with these sidecars in its Deployment. */
export const withSidecars = (manifests: readonly KubeObject[], sidecars: Sidecars | undefined): KubeObject[] =>
  manifests.map((object) => {
    if (!sidecars || object.kind !== "Deployment") return object;
    const template = objectAt(object, "spec", "template");
    return {
      ...object,
      metadata: { ...object.metadata, annotations: { [SIDECARS_ANNOTATION]: sidecars.names.join(",") } },
      spec: {
        ...objectAt(object, "spec"),
        template: { ...template, spec: podWith(objectAt(template, "spec"), sidecars) },
      },
    };
  });
