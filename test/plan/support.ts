import { afterAll } from "vitest";
import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { planMerge } from "../../src/explain/index.ts";
import { Session } from "../../src/service/index.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import type { Files } from "../support/scratch.ts";

// Plans are made by a user of their own, so that the audit log shows whether one wrote.
const reader = await cluster.user();
const connect = async ({ kubeconfig }) => new Cluster(await loadKubeconfig({ kubeconfig }));
const [reading, writing] = await Promise.all([connect(reader), connect(cluster)]);
afterAll(() => {
  reading.close();
  writing.close();
});

export const automated = { syncPolicy: { automated: { prune: true } } };

/** A home, a destination and a repository. No controller runs: `deploy` stores an Application and syncs it once. */
export async function site() {
  const [{ namespace: homeNamespace }, namespace] = await Promise.all([home(), cluster.namespace("plan")]);
  const repo = repository({ "README.md": "notes" });
  // Tracking ids are shared by the whole cluster, so names end in the namespace's.
  const app = (name: string, spec = {}, meta = {}) =>
    application(
      `${name}-${namespace}`,
      { repoURL: repo.url, namespace, path: name, ...spec },
      { namespace: homeNamespace, ...meta },
    );
  async function sync(manifest) {
    const session = await Session.open(manifest, { cluster: writing, namespace: homeNamespace });
    const state = await session
      .sync({ sync: {} }, { signal: new AbortController().signal })
      .finally(() => session.close());
    if (state.phase !== "Succeeded") throw new Error(state.message);
  }
  const deploy = (manifest) => Promise.all([cluster.create(manifest), sync(manifest)]);
  function branch(name: string, files: Files) {
    repo.git("switch", "--quiet", "--create", name);
    repo.commit(files);
    repo.git("switch", "--quiet", "main");
  }
  const plan = (revision: string, options = {}) =>
    planMerge({
      cluster: reading,
      namespace: homeNamespace,
      repository: repo.url,
      base: "HEAD",
      head: { revision },
      ...options,
    });
  const short = (name: string) => name.replace(`-${namespace}`, "");
  const listed = (resources) =>
    resources.map(({ action, name, fields }) => [action, short(name), ...fields.map(({ label }) => label)].join(" "));
  /** Each affected application in a few words. */
  const outline = ({ applications }) =>
    Object.fromEntries(applications.map(({ name, change, changes }) => [short(name), [change, ...listed(changes)]]));
  const entry = ({ applications }, name: string) => applications.find((each) => short(each.name) === name);
  return { homeNamespace, namespace, repo, reader, app, sync, deploy, branch, plan, listed, outline, entry };
}
