import { differs, keepGeneratedValues, predict, prepare } from "../../diff/index.ts";
import {
  ANNOTATION,
  canonicalJson,
  gvkOf,
  isCrd,
  keyId,
  keyOf,
  type KubeObject,
  type ResourceReport,
  type Slip,
  trackingOf,
} from "../../model/index.ts";
import { guard } from "../../sync/index.ts";
import { extraReport, targetReport } from "../report.ts";
import type { Desired, Placement } from "./desired.ts";
import type { DesiredObject } from "./target.ts";

/** The object as it would be live had it just been synced, but for what the server fills in. */
function asApplied(manifest: KubeObject): KubeObject {
  const { object } = prepare(manifest, undefined);
  const annotations = { ...object.metadata.annotations, [ANNOTATION.lastApplied]: canonicalJson(object) };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function changeOf(placement: Placement, item: DesiredObject, live: KubeObject | undefined): ResourceReport[] {
  const { object: manifest, origin, kept } = item;
  const prediction = live && predict({ desired: prepare(manifest, undefined).object, schema: undefined, kept }, live);
  if (prediction && !prediction.decisions.some(differs) && live.apiVersion === manifest.apiVersion) return [];
  const verdict = prediction && { prediction, decisions: prediction.decisions, differs: true };
  const target = { key: keyOf(manifest), version: gvkOf(manifest).version, manifest, origin, live, verdict };
  return [{ ...targetReport(placement, { ...target, status: "OutOfSync" }, false), applyMode: undefined }];
}

/**
 * What a sync would change if the cluster held exactly one render, and Git the other. Without `after`, what the
 * application's deletion would take. The guard goes by the manifests alone.
 */
export function compareRenders(
  placement: Placement,
  before: Desired | undefined,
  after?: Desired & { readonly slips: readonly Slip[] },
): ResourceReport[] {
  const { application, instance, settings } = placement;
  const applied = new Map(before?.resources.map(({ object }) => [keyId(keyOf(object)), asApplied(object)]));
  const liveOf = ({ object }: DesiredObject): KubeObject | undefined => applied.get(keyId(keyOf(object)));
  const wanted = after?.resources ?? [];
  const kept = keepGeneratedValues(
    wanted.map((item) => ({ object: item.object, generated: item.generated ?? [], live: liveOf(item), shares: true })),
  );
  const changes = wanted.flatMap((item, index) => changeOf(placement, { ...item, ...kept[index] }, liveOf(item)));

  const facts = {
    instance,
    tracking: trackingOf(settings),
    syncOptions: application.spec.syncPolicy?.syncOptions ?? [],
    namespacesInUse: new Set(wanted.map(({ object }) => keyOf(object).namespace)),
    slips: after?.slips,
  };
  const leaving = [...applied].flatMap(([id, live]) => (after?.named.has(id) || isCrd(keyOf(live)) ? [] : live));
  const prunes = leaving.map((live) => {
    const protection = guard(live, facts, after ? "prune" : "cascade");
    return extraReport({ key: keyOf(live), version: gvkOf(live).version, status: "OutOfSync", live, protection });
  });
  return [...changes, ...prunes];
}
