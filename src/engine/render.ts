import type { Cluster } from "../cluster/index.ts";
import { apiVersionOf, hashJson, readManifests, type Settings } from "../model/index.ts";
import type { Capabilities, Rendered } from "../source/index.ts";

/** What a chart may ask of a cluster. */
export async function capabilitiesOf(cluster: Cluster, notBefore?: number): Promise<Capabilities> {
  const [kubeVersion, { all }] = await Promise.all([cluster.version(), cluster.discover({ notBefore })]);
  const watchable = all.filter(({ verbs }) => verbs.includes("list") && verbs.includes("watch"));
  const apiVersions = watchable.flatMap((type) => [apiVersionOf(type), `${apiVersionOf(type)}/${type.kind}`]);
  return { kubeVersion, apiVersions: [...new Set(apiVersions)].sort() };
}

/** The literal objects of `operation.sync.manifests`, in place of a render. */
export function literalRender(manifests: readonly string[], { limits }: Settings): Rendered {
  const objects: Rendered["objects"] = () =>
    manifests.flatMap((text, index) => {
      const origin = `operation.sync.manifests[${index}]`;
      return readManifests(text, origin, limits).map(({ object }) => ({ object, origin }));
    });
  return { revisions: [], sourceTypes: [], counts: [], slips: [], digest: hashJson(manifests), warnings: [], objects };
}
