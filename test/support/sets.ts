import { cluster, uniqueName } from "./cluster.ts";
import { until } from "./until.ts";

/** A template that deploys the folder `path` to a namespace. Names start with it, as tracking ids are cluster-wide. */
export const templateOf = (
  repoURL: string,
  namespace: string,
  { name = "{{app}}", path = ".", labels, prune = true } = {},
) => ({
  metadata: { name: `${namespace}-${name}`, labels },
  spec: {
    project: "default",
    source: { repoURL, path, targetRevision: "main" },
    destination: { name: "in-cluster", namespace },
    syncPolicy: { automated: { prune } },
  },
});

export const listOf = (...apps: string[]) => [{ list: { elements: apps.map((app) => ({ app })) } }];

export const setManifest = (namespace: string, spec: object) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ApplicationSet",
  metadata: { name: uniqueName("set"), namespace },
  spec,
});

/** What a test does with a set whose Applications' names start with `prefix` and a dash. */
export function handleOf(manifest: ReturnType<typeof setManifest>, prefix: string) {
  const applications = async () =>
    (await cluster.list("argoproj.io/v1alpha1", "Application", manifest.metadata.namespace)).filter(({ metadata }) =>
      metadata.name.startsWith(`${prefix}-`),
    );
  const names = async () => (await applications()).map(({ metadata }) => metadata.name.slice(prefix.length + 1));
  const read = () => cluster.get(manifest);
  const annotate = (annotations: object) => cluster.patch(manifest, { metadata: { annotations } });
  const REFRESH = "argocd.argoproj.io/application-set-refresh";
  return {
    manifest,
    read,
    applications,
    names,
    annotate,
    application: (app: string) => ({
      ...manifest,
      kind: "Application",
      metadata: { ...manifest.metadata, name: `${prefix}-${app}` },
    }),
    edit: (spec: object) => cluster.patch(manifest, { spec }),
    has: (...wanted: string[]) =>
      until(`the set has ${wanted.join(", ")}`, async () => {
        if (String(await names()) === String(wanted)) return true;
        throw new Error(`${await names()}: ${JSON.stringify((await read())?.status?.conditions)}`);
      }),
    condition: (type: string, status = "True") =>
      until(`${type} is ${status}`, async () =>
        (await read()).status.conditions.find((each) => each.type === type && each.status === status),
      ),
    /** Returns once a pass that began after this call has ended. */
    async settled() {
      await annotate({ [REFRESH]: "true" });
      await until("the set is refreshed", async () => !(await read()).metadata.annotations?.[REFRESH]);
    },
  };
}

export async function createSet(namespace: string, prefix: string, spec: object) {
  const manifest = setManifest(namespace, spec);
  await cluster.create(manifest);
  return handleOf(manifest, prefix);
}
