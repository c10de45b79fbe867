import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { application } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { type Files, scratchFile } from "../support/scratch.ts";

/** A repository, a namespace and an Application file, with the commands that work on them. */
export async function world(files: Files, spec = {}, meta = {}) {
  const namespace = await cluster.namespace("cli");
  const repo = repository(files);
  const file = scratchFile("app.yaml", application(namespace, { repoURL: repo.url, namespace, ...spec }, meta));
  const run = (command: string, ...flags: string[]) =>
    tercet([command, "-f", file, ...flags], { kubeconfig: cluster.kubeconfig });
  const configMap = (name: string) => cluster.get(`/api/v1/namespaces/${namespace}/configmaps/${name}`);
  return { namespace, repo, file, run, configMap };
}
