import type { Json, JsonObject } from "../json/json.ts";
import type { ObjectKey } from "../public.ts";

export type ManagedFieldsEntry = {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: string;
  subresource?: string;
  fieldsType?: string;
  fieldsV1?: JsonObject;
};

type OwnerReference = { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean };

export type ObjectMeta = {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
};

/** A Kubernetes object, kept as plain JSON so that no field is ever lost. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [key: string]: Json | undefined;
}

export interface GroupKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
}

export interface GroupVersionKind extends GroupKind {
  readonly version: string;
}

export function gvkOf({ apiVersion, kind }: { apiVersion: string; kind: string }): GroupVersionKind {
  const slash = apiVersion.indexOf("/");
  return { group: slash < 0 ? "" : apiVersion.slice(0, slash), version: apiVersion.slice(slash + 1), kind };
}

export const apiVersionOf = ({ group, version }: { group: string; version: string }): string =>
  group ? `${group}/${version}` : version;

export const keyOf = (object: KubeObject): ObjectKey => ({
  group: gvkOf(object).group,
  kind: object.kind,
  namespace: object.metadata.namespace ?? "",
  name: object.metadata.name ?? "",
});

/** `apps/Deployment`, or `/Service` for the core group. */
export const kindId = ({ group, kind }: GroupKind): string => `${group}/${kind}`;

/** A key as text, for maps and sets. */
export const keyId = (key: ObjectKey): string => `${kindId(key)}:${key.namespace}/${key.name}`;

/** `Deployment shop/web`, for messages. */
export const describeKey = ({ kind, namespace, name }: ObjectKey): string =>
  `${kind} ${namespace ? `${namespace}/` : ""}${name}`;

export const isSecret = ({ group, kind }: GroupKind): boolean => group === "" && kind === "Secret";
export const isNamespace = ({ group, kind }: GroupKind): boolean => group === "" && kind === "Namespace";
export const isCrd = ({ group, kind }: GroupKind): boolean =>
  group === "apiextensions.k8s.io" && kind === "CustomResourceDefinition";

export function annotationOf(object: { metadata: ObjectMeta }, name: string): string | undefined {
  const value = object.metadata.annotations?.[name];
  return typeof value === "string" ? value : undefined;
}

/** The items of a comma-separated annotation, trimmed. */
export const annotationList = (object: { metadata: ObjectMeta }, name: string): string[] =>
  (annotationOf(object, name) ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

export const withAnnotations = (object: KubeObject, annotations: Record<string, string>): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
});

export function withoutManagedFields<T extends Pick<KubeObject, "metadata">>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** One objection of the API server, as its Status gives it. */
export interface StatusCause {
  readonly field?: string;
  readonly reason?: string;
  readonly message?: string;
}
