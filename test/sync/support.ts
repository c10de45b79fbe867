import { afterAll } from "vitest";
import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { Termination } from "../../src/engine/index.ts";
import type { Application, ObjectMeta, Operation, OperationState, SyncView } from "../../src/model/index.ts";
import { Session, type SyncOptions } from "../../src/service/index.ts";
import { cluster } from "../support/cluster.ts";
import { application } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

const clients = new Map<string, Promise<Cluster>>();
afterAll(async () => {
  for (const client of clients.values()) (await client).close();
});

function clientFor(kubeconfig: string) {
  const connect = async () => new Cluster(await loadKubeconfig({ kubeconfig }));
  if (!clients.has(kubeconfig)) clients.set(kubeconfig, connect());
  return clients.get(kubeconfig)!;
}

/** Metadata with annotations. A name without a slash is Argo CD's. */
export const marked = (annotations: Record<string, string | number>, meta: object = {}) => ({
  ...meta,
  annotations: Object.fromEntries(
    Object.entries(annotations).map(([name, value]) => [
      name.includes("/") ? name : `argocd.argoproj.io/${name}`,
      String(value),
    ]),
  ),
});
export const wave = (number: number) => marked({ "sync-wave": number });
export const withOptions = (options: string) => marked({ "sync-options": options });
export const hook = (phases: string, policy?: string) =>
  marked({ hook: phases, ...(policy && { "hook-delete-policy": policy }) });

/** The same object with a generateName in place of its name. */
export const generated = <T extends { metadata: { name: string } }>({ metadata: { name, ...rest }, ...object }: T) => ({
  ...object,
  metadata: { ...rest, generateName: `${name}-` },
});

const API_VERSIONS: Record<string, string> = { Job: "batch/v1", Deployment: "apps/v1" };

type Request = NonNullable<Operation["sync"]> &
  Pick<Operation, "info" | "retry"> &
  Pick<SyncOptions, "wait" | "timeoutMs" | "deletionApproved"> & { kubeconfig?: string };

export interface Setup {
  syncOptions?: string[];
  /** Further fields of `spec.syncPolicy`, of `spec`, and of the Application's metadata. */
  syncPolicy?: object;
  spec?: object;
  meta?: Record<string, unknown>;
  /** In place of a new one, which exists. */
  namespace?: string;
  name?: string;
}

/** An application with its own repository and namespace, synced in this process. */
export async function app(objects: object[], setup: Setup = {}) {
  const namespace = setup.namespace ?? (await cluster.namespace("sync"));
  const repo = repository({ "all.yaml": objects });
  const name = setup.name ?? namespace;
  const syncPolicy = { ...setup.syncPolicy, syncOptions: setup.syncOptions };
  const manifest = application(name, { repoURL: repo.url, namespace, syncPolicy, ...setup.spec }, setup.meta);

  /** Starts a sync and lets the test look on. */
  function start({ info, retry, wait, timeoutMs, deletionApproved, kubeconfig, ...sync }: Request = {}) {
    const stopping = new AbortController();
    const warnings: string[] = [];
    let view: (() => SyncView) | undefined;
    async function run(): Promise<OperationState> {
      const client = await clientFor(kubeconfig ?? cluster.kubeconfig);
      const session = await Session.open(manifest as Application, { cluster: client, namespace: "no-settings" });
      try {
        return await session.sync(
          { sync: { syncOptions: setup.syncOptions, ...sync }, info, retry },
          {
            wait,
            timeoutMs,
            deletionApproved,
            signal: stopping.signal,
            onWarnings: (found) => warnings.push(...found.map(({ message }) => message)),
            onProgress: (latest) => {
              view = latest;
            },
          },
        );
      } finally {
        await session.close();
      }
    }
    const ended = run().then((state) => ({ ...state, warnings, waves: view?.().waves ?? [] }));
    return {
      ended,
      async says(pattern: RegExp) {
        const said = () => view?.().message ?? "";
        let isOver = false;
        const over = ended.finally(() => {
          isOver = true;
        });
        await Promise.race([over, until(`the sync says ${pattern}`, () => isOver || pattern.test(said()))]);
        if (!pattern.test(said())) throw new Error(`The sync did not say ${pattern}, but: ${said()}`);
      },
      terminate() {
        stopping.abort(new Termination("The sync was terminated"));
        return ended;
      },
    };
  }

  const target = (kind: string, name: string, apiVersion = API_VERSIONS[kind] ?? "v1") => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
  });
  const list = (kind: string): Promise<{ metadata: ObjectMeta & { name: string } }[]> =>
    cluster.list(API_VERSIONS[kind] ?? "v1", kind, namespace);
  const writes = () =>
    cluster.writes(namespace).filter(({ resource, code = 0 }) => resource !== "namespaces" && code < 300);

  async function diff() {
    const client = await clientFor(cluster.kubeconfig);
    const session = await Session.open(manifest as Application, { cluster: client, namespace: "no-settings" });
    return session.diff().finally(() => session.close());
  }

  return {
    name,
    namespace,
    start,
    diff,
    sync: (request?: Request) => start(request).ended,
    /** A sync that must succeed. */
    async synced(request?: Request) {
      const state = await start(request).ended;
      if (state.phase !== "Succeeded") throw new Error(`${state.phase}: ${state.message}`);
      return state;
    },
    commit: (next: object[]) => repo.commit({ "all.yaml": next }),
    head: repo.head,
    target,
    get: (kind: string, name: string, apiVersion?: string) => cluster.get(target(kind, name, apiVersion)),
    /** The objects of a kind that are not being deleted. */
    names: async (kind: string): Promise<string[]> =>
      (await list(kind))
        .filter(({ metadata }) => !metadata.deletionTimestamp && metadata.name !== "kube-root-ca.crt")
        .map(({ metadata }) => metadata.name),
    /** The writes that took effect, in order, such as `create web`. */
    writes: () => writes().map(({ verb, name }) => `${verb} ${name}`),
    created: () => writes().flatMap(({ code, name }) => (code === 201 ? [name] : [])),
    /** Lets a workload's waiting pod go on, or steers it otherwise. */
    async steer(workload: string, simulate: string | null = null) {
      const isIts = ({ metadata }: { metadata: ObjectMeta }) =>
        metadata.labels?.app === workload && !metadata.deletionTimestamp;
      const pod = await until(`${workload} has a pod`, async () => (await list("Pod")).find(isIts));
      const annotations = { "tercet.dev/simulate": simulate };
      await cluster.patch(target("Pod", pod.metadata.name), { metadata: { annotations } });
    },
  };
}

/** An application that has been synced once. */
export async function deployed(objects: object[], setup?: Setup) {
  const made = await app(objects, setup);
  await made.synced();
  return made;
}

/** Each result as `name: status`, or a hook's as `name: phase outcome`, sorted. */
export const outcomes = ({ syncResult }: Pick<OperationState, "syncResult">) =>
  (syncResult?.resources ?? [])
    .map(({ name, status, hookType, hookPhase }) => `${name}: ${hookType ? `${hookType} ${hookPhase}` : status}`)
    .sort();

interface Version {
  name: string;
  storage?: boolean;
  fields?: string[];
}

/** A CRD whose `spec` has string fields. The first version stores, unless told otherwise. */
export const definition = (group: string, versions: Version[] = [{ name: "v1" }], meta = {}, kind = "Widget") => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.${group}`, ...meta },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: versions.map(({ name, storage, fields = ["size"] }, index) => ({
      name,
      served: true,
      storage: storage ?? index === 0,
      schema: {
        openAPIV3Schema: {
          type: "object",
          properties: {
            spec: { type: "object", properties: Object.fromEntries(fields.map((each) => [each, { type: "string" }])) },
          },
        },
      },
    })),
  },
});

export const widget = (apiVersion: string, name: string, spec: object = { size: "small" }, meta = {}) => ({
  apiVersion,
  kind: "Widget",
  metadata: { name, ...meta },
  spec,
});
