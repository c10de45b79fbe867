import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { Controller, type ControllerOptions } from "../../src/controller/index.ts";
import { installCrds } from "../../src/setup/index.ts";
import { cluster as shared, type TestCluster, uniqueName } from "./cluster.ts";
import { application } from "./manifests.ts";
import { repository } from "./repository.ts";
import { type Files, scratch } from "./scratch.ts";
import { until } from "./until.ts";

process.env.XDG_STATE_HOME = scratch();

/** A namespace of its own for Applications and settings, with the CRDs and the default project in place. */
export async function home(cluster: TestCluster = shared) {
  const namespace = uniqueName("home");
  const admin = new Cluster(await loadKubeconfig({ kubeconfig: cluster.adminKubeconfig }));
  await installCrds(admin, namespace).finally(() => admin.close());

  /** Starts a controller in this process. The test must `stop()` it. */
  async function start({
    kubeconfig = cluster.kubeconfig,
    ...options
  }: Partial<ControllerOptions> & { kubeconfig?: string } = {}) {
    const client = new Cluster({ ...(await loadKubeconfig({ kubeconfig })), consent: async () => true });
    const controller = await Controller.start({
      cluster: client,
      namespace,
      intervalMs: 180_000,
      allowLocalRepos: true,
      ...options,
    });
    return { controller, stop: () => controller.stop().finally(() => client.close()) };
  }

  /**
   * Commits the files to a new repository, and creates an Application for them. Its name is that of a new destination
   * namespace: tracking ids are shared by the whole cluster, so no two tests may use one name.
   */
  async function deploy(files: Files, spec: object = {}, meta: object = {}) {
    const name = await cluster.namespace("app");
    const repo = repository(files);
    const manifest = application(name, { repoURL: repo.url, namespace: name, ...spec }, { namespace, ...meta });
    await cluster.create(manifest);
    const read = () => cluster.get(manifest);
    const patch = (change: object) => cluster.patch(manifest, change);
    const refresh = () =>
      patch({
        metadata: {
          annotations: {
            "argocd.argoproj.io/refresh": "normal",
            "argocd.argoproj.io/refresh-timestamp": uniqueName("at"),
          },
        },
      });

    /** Waits until the status passes the test, and gives it. A timeout shows the status that it had. */
    async function reaches(what: string, test: (status: Awaited<ReturnType<typeof read>>) => unknown) {
      return until(`${name} ${what}`, async () => {
        const { status = {} } = await read();
        if (test(status)) return status;
        throw new Error(JSON.stringify({ ...status, resources: undefined }));
      });
    }

    return {
      name,
      repo,
      manifest,
      read,
      patch,
      refresh,
      reaches,
      /** Synced at a revision, with no operation under way. */
      synced: (revision = repo.head()) =>
        reaches(
          "is Synced",
          ({ sync, operationState }) =>
            sync?.status === "Synced" && sync.revision === revision && operationState?.phase !== "Running",
        ),
      /** Waits for a condition, and gives its message. */
      async condition(type: string): Promise<string> {
        const find = ({ conditions }: { conditions?: { type: string; message: string }[] }) =>
          conditions?.find((each) => each.type === type);
        return find(await reaches(`has a ${type}`, find))?.message ?? "";
      },
      /** Commits, asks for a refresh, and gives the revision. */
      async push(changes: Files) {
        const revision = repo.commit(changes);
        await refresh();
        return revision;
      },
      /** Returns once a comparison that began after this call has been stored. */
      async settled() {
        await refresh();
        await until(
          `${name} is refreshed`,
          async () => !(await read()).metadata.annotations?.["argocd.argoproj.io/refresh"],
        );
        return read();
      },
      /** The live version of a manifest in the destination namespace. */
      live: <T extends { apiVersion: string; kind: string; metadata: object }>(object: T) =>
        cluster.get({ ...object, metadata: { ...object.metadata, namespace: name } }),
    };
  }

  return { namespace, start, deploy };
}
