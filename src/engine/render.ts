import type { Cluster } from "../cluster/index.ts";
import { admitSources, findProject, type Home, signaturesOf } from "../home/index.ts";
import {
  anyMaskIn,
  apiVersionOf,
  type Application,
  hashJson,
  instanceName,
  readManifests,
  type Settings,
  sourcesOf,
  TercetError,
} from "../model/index.ts";
import { type Capabilities, type Rendered, type RenderRequest, Sources } from "../source/index.ts";
import type { Pinned } from "../sync/index.ts";
import { type DestinationAccess, destinationReader } from "./destination-reader.ts";

export interface RenderOptions
  extends Partial<Pinned>,
    Pick<RenderRequest, "notBefore" | "hard" | "localDir" | "upload" | "withoutSecrets" | "capabilities">,
    Pick<RenderRequest, "signal" | "progress"> {
  /** For a plan, whose merge commit nobody has signed yet. Such a render is never synced. */
  readonly unverified?: boolean;
  /** Called only by a chart that reads its destination. Gives nothing where there is no cluster. */
  readonly destination: () => DestinationAccess | undefined;
}

/** Renders an application's sources, or those that an operation brings, as far as its project permits them. */
export function renderApplication(
  home: Home,
  renderer: Sources,
  application: Application,
  options: RenderOptions,
): Promise<Rendered> {
  const { sources = sourcesOf(application.spec), multiple: _, unverified, destination, ...request } = options;
  const project = findProject(home, application.spec.project);
  return renderer.render({
    ...request,
    application,
    sources,
    instance: instanceName(application, home.namespace),
    readDestination: destinationReader(application, destination),
    settings: home.settings,
    repositories: home.repositories,
    permitsRepository: admitSources(project, sources),
    signaturePolicy: unverified ? undefined : signaturesOf(project),
  });
}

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
      return readManifests(text, origin, limits).map(({ object }) => {
        const mask = anyMaskIn(object);
        if (mask === undefined) return { object, origin };
        throw new TercetError(
          `${origin}: ${mask} holds a mask, which would overwrite the hidden value. Sync the original files, not what the API has shown.`,
        );
      });
    });
  return { revisions: [], sourceTypes: [], counts: [], slips: [], digest: hashJson(manifests), warnings: [], objects };
}
