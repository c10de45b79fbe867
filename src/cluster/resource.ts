import { apiVersionOf, type GroupVersionKind, type KubeObject, TercetError } from "../model/index.ts";

/** A kind in one version, as the cluster serves it. */
export interface ResourceType extends GroupVersionKind {
  readonly plural: string;
  readonly shortNames?: readonly string[];
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
}

export interface ObjectRef {
  readonly type: ResourceType;
  /** Not used for a cluster-scoped type. */
  readonly namespace: string;
  readonly name: string;
}

/** Which objects of a type a list or watch covers. No namespace means all of them. */
export interface Selection {
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly metadataOnly?: boolean;
}

type Addressable = Omit<ResourceType, "verbs" | "subresources">;

/** Refuses what would address something else: a DELETE with an empty name deletes the whole collection. */
function segment(what: string, value: string): string {
  if (value === "" || value === "." || value === ".." || /[/%]|\p{Surrogate}/u.test(value)) {
    throw new TercetError(
      `${JSON.stringify(value)} is not a valid ${what}: it may not be empty, "." or "..", or contain "/" or "%".`,
    );
  }
  return encodeURIComponent(value);
}

export const groupVersionPath = ({ group, version }: { group: string; version: string }): string =>
  `${group ? `/apis/${segment("API group", group)}` : "/api"}/${segment("API version", version)}`;

export function collectionPath(type: Addressable, namespace: string | undefined): string {
  const scoped = type.namespaced && namespace !== undefined;
  const scope = scoped ? `/namespaces/${segment(`namespace for a ${type.kind}`, namespace)}` : "";
  return `${groupVersionPath(type)}${scope}/${segment("resource", type.plural)}`;
}

export function objectPath(ref: { type: Addressable; namespace: string; name: string }, subresource?: string): string {
  const path = `${collectionPath(ref.type, ref.namespace ?? "")}/${segment(`${ref.type.kind} name`, ref.name ?? "")}`;
  return subresource ? `${path}/${segment("subresource", subresource)}` : path;
}

/** Adds the parameters that have a value. */
export function withQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "" && value !== false);
  return given.length === 0
    ? path
    : `${path}?${given.map(([k, v]) => `${k}=${encodeURIComponent(v ?? "")}`).join("&")}`;
}

/** Items of built-in lists name no kind, and metadata-only ones name PartialObjectMetadata. */
export function withKind(object: KubeObject, type: ResourceType): KubeObject {
  object.apiVersion = apiVersionOf(type);
  object.kind = type.kind;
  return object;
}

/** Resource versions are decimal numbers of any length. */
export const isNewer = (a: string, b: string): boolean => (a.length === b.length ? a > b : a.length > b.length);
