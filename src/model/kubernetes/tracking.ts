import { TercetError } from "../errors.ts";
import { objectsAt, stringAt } from "../json/json.ts";
import { ANNOTATION } from "./names.ts";
import { annotationOf, isCrd, isSecret, type KubeObject, keyId, keyOf } from "./object.ts";
import { fromSettings, setting } from "../settings/settings.ts";
import { didYouMean } from "../suggest.ts";
import type { ObjectKey } from "../public.ts";

const METHODS = ["annotation", "annotation+label", "label"] as const;
const LONGEST_LABEL = 63;

/** How objects are marked as an application's own. */
export interface Tracking {
  readonly method: (typeof METHODS)[number];
  readonly labelKey: string;
  readonly installationId: string | undefined;
}

export const trackingOf = fromSettings(({ data }): Tracking => {
  const given = setting(data, "application.resourceTrackingMethod");
  const method = METHODS.find((known) => known === given);
  if (!method) {
    throw new TercetError(
      `argocd-cm: application.resourceTrackingMethod is "${given}". Use ${METHODS.join(", ")}.${didYouMean(given, METHODS)}`,
    );
  }
  const labelKey = setting(data, "application.instanceLabelKey");
  return { method, labelKey, installationId: setting(data, "installationID") || undefined };
});

/** A cluster-scoped object carries the destination's namespace in its id. */
const trackingId = (instance: string, key: ObjectKey, destinationNamespace: string): string =>
  `${instance}:${keyId({ ...key, namespace: key.namespace || destinationNamespace })}`;

function labelValue(instance: string, { method, labelKey }: Tracking): string {
  if (instance.length <= LONGEST_LABEL) return instance;
  if (method !== "label") return instance.slice(0, LONGEST_LABEL).replace(/[^A-Za-z0-9]+$/, "");
  throw new TercetError(
    `The name "${instance}" has ${instance.length} characters, and the tracking label ${labelKey} holds at most ${LONGEST_LABEL}. ` +
      "Shorten the application's name, or set application.resourceTrackingMethod to annotation or annotation+label in argocd-cm.",
  );
}

/** Marks a desired object as the application's. CRDs stay unmarked, so that leaving Git never deletes their data. */
export function track(object: KubeObject, instance: string, destinationNamespace: string, how: Tracking): KubeObject {
  const key = keyOf(object);
  if (isCrd(key)) return object;
  const metadata = { ...object.metadata };
  if (how.method !== "annotation") metadata.labels = { ...metadata.labels, [how.labelKey]: labelValue(instance, how) };
  if (how.method !== "label") {
    const { [ANNOTATION.installationId]: _, ...others } = metadata.annotations ?? {};
    metadata.annotations = {
      ...others,
      [ANNOTATION.trackingId]: trackingId(instance, key, destinationNamespace),
      ...(how.installationId && { [ANNOTATION.installationId]: how.installationId }),
    };
  }
  return { ...object, metadata };
}

const TRACKING_ID = /^([^:]+):([^:/]*)\/([^:/]+):([^:/]*)\/([^/]*)$/;

const GENERATED_SUFFIX = /-(?:presync|sync|postsync|syncfail|predelete|postdelete)-\d+$/;

/** A hook with a generateName is marked before it has a name, here and by Argo CD, so its id ends in none. */
const isGeneratedHook = (object: KubeObject): boolean =>
  Boolean(object.metadata.generateName) &&
  GENERATED_SUFFIX.test(object.metadata.name ?? "") &&
  [ANNOTATION.hook, "helm.sh/hook"].some((name) => annotationOf(object, name));

/** The application and the installation that an object is marked for, whichever installation asks. */
export function markOf(object: KubeObject, how: Tracking): { instance: string; installation?: string } | undefined {
  const id = annotationOf(object, ANNOTATION.trackingId);
  const installation = annotationOf(object, ANNOTATION.installationId) || undefined;
  // Charts set the label too, so a tracking id overrules it under any method.
  if (!id) {
    const instance = how.method === "label" ? object.metadata.labels?.[how.labelKey] : undefined;
    return instance === undefined ? undefined : { instance, installation };
  }
  const [, instance, group, kind, namespace, name] = TRACKING_ID.exec(id) ?? [];
  const key = keyOf(object);
  const isNamed = name === key.name || (name === "" && isGeneratedHook(object));
  // An id that names another object was copied, and counts for nothing.
  const isItself =
    group === key.group && kind === key.kind && isNamed && (!key.namespace || namespace === key.namespace);
  return isItself && instance ? { instance, installation } : undefined;
}

/** The application of this installation that a live object belongs to. */
export function trackedBy(object: KubeObject, how: Tracking): string | undefined {
  const mark = markOf(object, how);
  // The label method writes no installation id.
  const isOurs = mark?.installation === how.installationId || (how.method === "label" && !mark?.installation);
  return isOurs ? mark?.instance : undefined;
}

/** The application whose search must find an object: its owner, or the one whose label alone it has. */
export function foundBy(object: KubeObject, how: Tracking): string | undefined {
  const label = object.metadata.labels?.[how.labelKey];
  return trackedBy(object, how) ?? (label && hasOnlyLabel(object, label, how) ? label : undefined);
}

/**
 * Whether something else in the cluster made this object and looks after it. Controllers copy labels onto what they
 * create, not always with an owner reference, so under label tracking an object must also show that it was applied.
 */
export function isDependent(object: KubeObject, how: Tracking): boolean {
  if (object.metadata.ownerReferences?.length) return true;
  if (how.method !== "label") return false;
  if (isSecret(keyOf(object)) && annotationOf(object, "kubernetes.io/service-account.name")) return true;
  return !wasApplied(object);
}

const wasApplied = (object: KubeObject): boolean =>
  objectsAt(object, "metadata", "managedFields").some((entry) =>
    /^argocd-(?:application-)?controller$/.test(stringAt(entry, "manager") ?? ""),
  );

/**
 * Whether an object was applied for the application under label tracking, Argo CD 2's default, which is no longer the
 * method. Charts set the same label, so this alone is no ground to delete.
 */
export const hasOnlyLabel = (live: KubeObject, instance: string, how: Tracking): boolean =>
  how.method !== "label" &&
  live.metadata.labels?.[how.labelKey] === instance &&
  annotationOf(live, ANNOTATION.trackingId) === undefined &&
  !annotationOf(live, ANNOTATION.lastApplied)?.includes(ANNOTATION.trackingId) &&
  !isCrd(keyOf(live)) &&
  wasApplied(live);

/** A marked object as label tracking would have marked it. */
export function withOnlyLabel(marked: KubeObject, instance: string, how: Tracking): KubeObject {
  const { annotations: all, ...metadata } = marked.metadata;
  const { [ANNOTATION.trackingId]: _id, [ANNOTATION.installationId]: _installation, ...annotations } = all ?? {};
  const unmarked = {
    ...marked,
    metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata,
  };
  return track(unmarked, instance, "", { ...how, method: "label" });
}
