import { type Cluster, Informer, isStatus, ObjectStore, type ResourceType } from "../cluster/index.ts";
import { type KubeObject, numberAt, objectsAt, TercetError } from "../model/index.ts";
import type { Log } from "../platform/index.ts";

const PROGRAM = "argocd-application-controller";
const SET_PROGRAM = "argocd-applicationset-controller";
const NOTIFIER_NAMES = ["argocd-notifications", "argocd-notifications-controller"];

export const WORKLOADS = ["StatefulSet", "Deployment"].map(
  (kind): ResourceType => ({
    group: "apps",
    version: "v1",
    kind,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
    verbs: [],
    subresources: [],
  }),
);

/** Helm charts and the operator name the workload after their release, so the program that it runs counts too. */
function runs(workload: KubeObject, program: string): boolean {
  const words = objectsAt(workload, "spec", "template", "spec", "containers").flatMap(({ command, args }) =>
    [command, args].flat(),
  );
  return (
    Boolean(workload.metadata.name?.endsWith(program)) ||
    words.some((word) => typeof word === "string" && word.split("/").at(-1) === program && !word.startsWith("-"))
  );
}

export const isArgoController = (workload: KubeObject): boolean => runs(workload, PROGRAM);
export const isArgoSetController = (workload: KubeObject): boolean => runs(workload, SET_PROGRAM);
export const isArgoNotifier = (workload: KubeObject): boolean => NOTIFIER_NAMES.some((name) => runs(workload, name));

const hasPods = (workload: KubeObject): boolean =>
  Boolean(numberAt(workload, "spec", "replicas") || numberAt(workload, "status", "replicas"));

/** Argo CD's controller takes no notice of Tercet's leases, so the two would both sync. */
function refusalBeside(kind: string, workload: KubeObject, alternative: string): TercetError | undefined {
  if (!isArgoController(workload)) return undefined;
  const { name, namespace } = workload.metadata;
  const danger = `Argo CD's controller runs in ${namespace}, and both would sync the same Applications.`;
  if (numberAt(workload, "spec", "replicas")) {
    return new TercetError(
      `${danger} Stop it first, or ${alternative}. To stop it: kubectl -n ${namespace} scale ${kind.toLowerCase()} ${name} --replicas 0`,
    );
  }
  return numberAt(workload, "status", "replicas")
    ? new TercetError(`${danger} The ${kind} ${name} is scaled to 0, but still has a pod. Try again once it has ended.`)
    : undefined;
}

/** Throws while Argo CD's controller runs in the namespace. `alternative` is what the user may do beside it. */
export async function refuseBesideArgo(cluster: Cluster, namespace: string, alternative: string): Promise<void> {
  for (const type of WORKLOADS) {
    for (const workload of (await cluster.list(type, { namespace, keep: isArgoController })).items) {
      const refusal = refusalBeside(type.kind, workload, alternative);
      if (refusal) throw refusal;
    }
  }
}

/** A signal that aborts once Argo CD's controller has neither replicas nor pods, which may be so already. */
export async function watchArgoStop(cluster: Cluster, namespace: string): Promise<AbortSignal> {
  const stopped = new AbortController();
  let isListed = false;
  const onChange = (): void => {
    if (isListed && !stores.some((store) => store.values().some((each) => isArgoController(each) && hasPods(each))))
      stopped.abort();
  };
  const stores = WORKLOADS.map((type) => new ObjectStore(cluster, type, { namespace, onChange }));
  await Promise.all(stores.map(({ ready }) => ready));
  isListed = true;
  onChange();
  return stopped.signal;
}

export interface ArgoWatch {
  /** Aborts, with the refusal, as soon as Argo CD's application controller runs. */
  readonly signal: AbortSignal;
  readonly hasSetController: () => boolean;
  readonly hasNotificationsController: () => boolean;
}

/** It watches until the client closes. */
export async function watchForArgo(
  cluster: Cluster,
  namespace: string,
  alternative: string,
  log: Log,
): Promise<ArgoWatch> {
  const seen = new AbortController();
  /** For each type of workload, the other controllers that each one with pods runs. */
  const found: Map<string | undefined, string[]>[] = [];
  const watch = async (type: ResourceType): Promise<void> => {
    const [running, unlisted] = [new Map<string | undefined, string[]>(), new Set<string | undefined>()];
    found.push(running);
    const warn = ({ message }: Error): void =>
      log.warn(
        {},
        `Tercet cannot tell whether Argo CD's controller runs in ${namespace}, and will notice it only once it writes: ${message}. "tercet install --print" shows the Role that is needed.`,
      );
    const onObject = (workload: KubeObject): void => {
      const refusal = refusalBeside(type.kind, workload, alternative);
      if (refusal) seen.abort(refusal);
      unlisted.delete(workload.metadata.name);
      const programs = [SET_PROGRAM, ...NOTIFIER_NAMES].filter((each) => hasPods(workload) && runs(workload, each));
      running.set(workload.metadata.name, programs);
    };
    const informer = new Informer(cluster, type, {
      namespace,
      onObject,
      onDelete: ({ metadata }) => running.delete(metadata.name),
      onListStart: () => running.forEach((_programs, name) => unlisted.add(name)),
      onListEnd: () => unlisted.forEach((name) => running.delete(name)),
      onError: (error) => (isStatus(error, 403) ? warn(error) : undefined),
    });
    // Most namespaces have no Argo CD, and a role that is narrower than ours must not stop every deployment.
    await informer.ready.catch((error: unknown) => (isStatus(error, 403) ? warn(error) : Promise.reject(error)));
  };
  await Promise.all(WORKLOADS.map(watch));
  const has = (program: string): boolean => found.some((running) => [...running.values()].flat().includes(program));
  return {
    signal: seen.signal,
    hasSetController: () => has(SET_PROGRAM),
    hasNotificationsController: () => NOTIFIER_NAMES.some(has),
  };
}
