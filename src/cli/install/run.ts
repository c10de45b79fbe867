import { type KubeObject, readManifests, TercetError, toYaml } from "../../model/index.ts";
import {
  argoSidecars,
  clusterAdminBinding,
  controllerManifests,
  crdManifests,
  defaultImage,
  homeManifests,
  installController,
  installCrds,
  type Installed,
  type InstallOptions,
  type SidecarChoice,
  withSidecars,
} from "../../setup/index.ts";
import { fileLabel, readInput } from "../application-file.ts";
import { withCluster } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";

export interface InstallFlags extends ClusterFlags, InstallOptions {
  readonly crdsOnly?: boolean;
  readonly print?: boolean;
  readonly plugins?: string | boolean;
}

const FOREIGN = "left as it is: this version of Tercet did not install it";

const print = (manifests: readonly KubeObject[]): void =>
  void process.stdout.write(manifests.map(toYaml).join("---\n"));

function report(installed: readonly Installed[]): void {
  for (const { object, outcome } of installed)
    process.stdout.write(`${object} ${outcome === "foreign" ? FOREIGN : outcome}\n`);
}

function advise(namespace: string, { image = defaultImage(), clusterAdmin }: Partial<InstallFlags>): void {
  const unpublished = `No image is published. Unless your nodes already have ${image}, build one from Tercet's Dockerfile, push it,
and install with --image:
  docker build -t REGISTRY/${image} . && docker push REGISTRY/${image}`;
  const admin = `warning: the controller is cluster-admin. Whoever can write an Application in ${namespace}, or push to a repository
that one names, can do anything in this cluster. To take that back:
  kubectl delete clusterrolebinding ${clusterAdminBinding(namespace).metadata.name}`;
  const rights = `This install lets the controller deploy nothing. Grant it what each application needs:
  tercet rbac -f APPLICATION.yaml --service-account ${namespace}/tercet | kubectl apply -f -`;
  const notes = [...(image === defaultImage() ? [unpublished] : []), clusterAdmin ? admin : rights];
  process.stderr.write(`\n${notes.join("\n\n")}\n`);
}

async function sidecarsFrom({ plugins }: InstallFlags): Promise<SidecarChoice> {
  if (typeof plugins !== "string") return plugins === undefined ? undefined : plugins ? "argo-cd" : "none";
  const found = argoSidecars(readManifests(await readInput(plugins), fileLabel(plugins)).map(({ object }) => object));
  if (found) return found;
  throw new TercetError(
    `${fileLabel(plugins)} has no workload with a plugin's sidecar. Give the Deployment argocd-repo-server, or a patch of it.`,
  );
}

export async function install(flags: InstallFlags): Promise<void> {
  const { namespace, crdsOnly } = flags;
  const sidecars = await sidecarsFrom(flags);
  if (flags.print) {
    if (crdsOnly) return print(crdManifests(namespace));
    if (sidecars === "argo-cd")
      throw new TercetError("--print asks no cluster. Give the manifest of argocd-repo-server with --plugins FILE.");
    const manifests = withSidecars(controllerManifests(flags), sidecars === "none" ? undefined : sidecars);
    print([...homeManifests(namespace), ...manifests]);
    return advise(namespace, flags);
  }
  await withCluster(flags, async (cluster) => {
    if (crdsOnly) return report(await installCrds(cluster, namespace));
    const installation = await installController(cluster, flags, sidecars);
    report(installation.objects);
    advise(namespace, installation);
  });
}
