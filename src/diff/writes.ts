import {
  ANNOTATION,
  annotationOf,
  applyMergePatch,
  isObject,
  jsonEqual,
  type Json,
  type JsonObject,
  type KubeObject,
  mergePatchBetween,
  numberAt,
  type ObjectMeta,
  own,
  type Path,
  toPointer,
  withAnnotations,
} from "../model/index.ts";
import { type Decision, differs } from "./merge/decision.ts";
import { ourRole } from "./merge/owners.ts";
import { type ApplyMode, lastAppliedText, type Prediction, type Subject } from "./predict.ts";
import { contentOf, RECORDS, withoutNulls } from "./prepare.ts";
import { isAccountField } from "./merge/service-account.ts";

/** The annotations that record this apply. */
function recordOf(
  { desired, autoscaled, generatedRecord, maskedRecord }: Subject,
  mode: ApplyMode,
): Record<string, string> {
  const replicas = mode === "server" && autoscaled ? numberAt(desired, "spec", "replicas") : undefined;
  return {
    ...(mode === "client" && { [ANNOTATION.lastApplied]: lastAppliedText(desired) }),
    ...(replicas !== undefined && { [ANNOTATION.appliedReplicas]: String(replicas) }),
    ...(generatedRecord !== undefined && { [ANNOTATION.generated]: generatedRecord }),
    ...(maskedRecord !== undefined && { [ANNOTATION.masked]: maskedRecord }),
  };
}

const recorded = (object: KubeObject, record: Record<string, string>): KubeObject =>
  Object.keys(record).length ? withAnnotations(object, record) : object;

/** The body that creates the object. */
export const creationBody = (subject: Subject, mode: ApplyMode): KubeObject =>
  recorded(withoutNulls(subject.desired, subject.schema) as KubeObject, recordOf(subject, mode));

function asObject(content: JsonObject, { apiVersion, kind, metadata: { name, namespace } }: KubeObject): KubeObject {
  return { apiVersion, kind, ...content, metadata: { ...(content.metadata as ObjectMeta), name, namespace } };
}

export const applyBody = ({ sent, subject, live }: Prediction): KubeObject =>
  recorded(asObject(sent, live), recordOf(subject, "server"));

/** Only with `record` does a write touch the records of an apply. */
function statesOf(prediction: Prediction, record: boolean): [from: KubeObject, to: KubeObject] {
  const { live, content, subject, mode, withStatus } = prediction;
  const annotations = Object.entries(live.metadata.annotations ?? {});
  const present = Object.fromEntries(annotations.filter(([name]) => RECORDS.includes(name)));
  return [
    recorded(asObject(contentOf(live, withStatus), live), present),
    recorded(asObject(content, live), record ? recordOf(subject, mode) : present),
  ];
}

/** The merge patch to the predicted content. It cannot store a null. */
export const patchOf = (prediction: Prediction, { record }: { record: boolean }): JsonObject =>
  mergePatchBetween(...statesOf(prediction, record));

/** The live object with the predicted content. */
export function predictedObject(prediction: Prediction): KubeObject {
  const [from, to] = statesOf(prediction, false);
  const untouched = (all: object, compared: object): JsonObject =>
    Object.fromEntries(Object.entries(all).filter(([key]) => own(compared, key) === undefined));
  const { live } = prediction;
  return { ...untouched(live, from), ...to, metadata: { ...untouched(live.metadata, from.metadata), ...to.metadata } };
}

function operationsBetween(from: Json | undefined, to: Json | undefined, path: Path, tested: boolean): Json[] {
  if (jsonEqual(from, to)) return [];
  if (isObject(from) && isObject(to)) {
    const keys = new Set([...Object.keys(from), ...Object.keys(to)]);
    return [...keys].flatMap((key) => operationsBetween(own(from, key), own(to, key), [...path, key], tested));
  }
  const pointer = toPointer(path);
  const test = tested && from !== undefined ? [{ op: "test", path: pointer, value: from }] : [];
  return [...test, to === undefined ? { op: "remove", path: pointer } : { op: "add", path: pointer, value: to }];
}

/**
 * The patch to the predicted content: a merge patch, unless it has to store a null, or to test the values that it
 * replaces. That is the guard for an object whose status never rests.
 */
export function requestOf(
  prediction: Prediction,
  { record, guard }: { record: boolean; guard?: "version" | "values" },
): { type: "merge" | "json"; body: object } {
  const { uid, resourceVersion } = prediction.live.metadata;
  const [from, to] = statesOf(prediction, record);
  const patch = mergePatchBetween(from, to);
  if (guard !== "values" && jsonEqual(applyMergePatch(from as JsonObject, patch), to)) {
    const metadata = { ...(patch.metadata as JsonObject), resourceVersion };
    return { type: "merge", body: guard ? { ...patch, metadata } : patch };
  }
  const guards = {
    version: { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion },
    values: { op: "test", path: "/metadata/uid", value: uid },
  };
  const operations = operationsBetween(from as JsonObject, to as JsonObject, [], guard === "values");
  return { type: "json", body: guard ? [guards[guard], ...operations] : operations };
}

/**
 * Whether an apply alone might miss the prediction. It deletes too little (nothing that others also own, no key that
 * was applied as `stringData`) or too much (whatever has no owner in a map that we drop).
 */
export const needsCorrectivePatch = (decisions: readonly Decision[]): boolean =>
  decisions
    .filter(differs)
    .some(
      ({ site, wanted, detail }) =>
        wanted == null || detail === "order" || site.within === "replaced" || isAccountField(site),
    );

/** The JSON Patch that removes the other mode's record once this mode's is written; empty if there is none. */
export function retirementPatch(written: KubeObject, { mode, hasLastApplied, subject }: Prediction): Json[] {
  if (mode === "unrecorded") return [];
  const retired = mode === "client" ? "applied" : "updated";
  const entries = (written.metadata.managedFields ?? []).flatMap((entry, index) => {
    const path = `/metadata/managedFields/${index}`;
    if (ourRole(entry) !== retired) return [];
    const test = (key: "manager" | "operation"): Json => ({ op: "test", path: `${path}/${key}`, value: entry[key] });
    return [[test("manager"), test("operation"), { op: "remove", path }]];
  });
  // An apply leaves the records that a patch wrote.
  const outdated = [
    ...(mode === "server" && hasLastApplied ? [ANNOTATION.lastApplied] : []),
    ...(subject.generatedRecord === undefined ? [ANNOTATION.generated] : []),
    ...(subject.maskedRecord === undefined ? [ANNOTATION.masked] : []),
  ];
  const annotations = outdated
    .filter((name) => annotationOf(written, name))
    .map((name) => ({ op: "remove", path: toPointer(["metadata", "annotations", name]) }));
  return [...entries.toReversed().flat(), ...annotations];
}
