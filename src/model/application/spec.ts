import { isObject } from "../json/json.ts";
import type { ObjectMeta } from "../kubernetes/object.ts";
import { printable } from "../printable.ts";
import type { ObjectKey } from "../public.ts";
import type {
  ApplicationSource,
  ApplicationSpec,
  ApplicationStatus,
  OperationState,
  ResourceStatus,
  SyncPolicy,
} from "./types.ts";

export const ARGO_API_VERSION = "argoproj.io/v1alpha1";

/** A spec, or anything else that names its sources the same way: a history entry, a sync request. */
type WithSources = Pick<ApplicationSpec, "source" | "sources">;

/** Whether `sources` is in use, even with one entry. Status then has `revisions` in place of `revision`. */
export const hasMultipleSources = (spec: WithSources): boolean => (spec.sources?.length ?? 0) > 0;

export function sourcesOf(spec: WithSources): ApplicationSource[] {
  if (spec.sources?.length) return spec.sources;
  return spec.source ? [spec.source] : [];
}

/** The name in tracking ids: `name` in the home namespace, `namespace_name` elsewhere. */
export function instanceName(app: { metadata: ObjectMeta & { name: string } }, homeNamespace: string): string {
  const { name, namespace } = app.metadata;
  return !namespace || namespace === homeNamespace ? name : `${namespace}_${name}`;
}

/** The key of an entry in a status, which leaves out what is empty. */
export const keyOfStatus = ({ group = "", kind = "", namespace = "", name = "" }: Partial<ObjectKey>): ObjectKey => ({
  group,
  kind,
  namespace,
  name,
});

/** The other way round: a key as a status or a reply writes it. */
export const statusKeyOf = (
  { group, kind, namespace, name }: ObjectKey,
  version: string,
): Partial<ObjectKey> & { version: string; kind: string; name: string } => ({
  group: group || undefined,
  version,
  kind,
  namespace: namespace || undefined,
  name,
});

const isEmpty = (value: unknown): boolean =>
  Array.isArray(value) ? value.length === 0 : isObject(value) ? Object.values(value).every(isEmpty) : !value;

/** The tools that a source asks for by name. An empty block does not count, but for `plugin`, where it asks for discovery. */
export const namedTools = (source: ApplicationSource): ("helm" | "kustomize" | "directory" | "plugin")[] =>
  (["helm", "kustomize", "directory", "plugin"] as const).filter((block) =>
    block === "plugin" ? source.plugin : !isEmpty(source[block]),
  );

/** `namespace/name`. */
export const applicationKey = ({ metadata }: { metadata: { namespace?: string; name?: string } }): string =>
  `${metadata.namespace ?? ""}/${metadata.name ?? ""}`;

/** The settings of automated sync, where it is on. */
export function automationOf({ syncPolicy }: ApplicationSpec): SyncPolicy["automated"] {
  return syncPolicy?.automated?.enabled === false ? undefined : syncPolicy?.automated;
}

export const isUnderWay = (
  state: OperationState | undefined,
): state is OperationState & { phase: "Running" | "Terminating" } =>
  state?.phase === "Running" || state?.phase === "Terminating";

/** Commits are cut to seven digits; versions and names stay whole. */
export const shortRevisions = (revisions: readonly string[] = []): string =>
  printable(revisions.map((revision) => revision.replace(/^([\da-f]{7})[\da-f]{33,57}$/, "$1")).join(", "));

/** `status.resources` without the hooks that earlier syncs have left, which count for neither status. */
export const managedIn = (status: ApplicationStatus | undefined): ResourceStatus[] =>
  (status?.resources ?? []).filter(({ hook }) => !hook);
