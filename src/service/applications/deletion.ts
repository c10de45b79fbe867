import pLimit from "p-limit";
import type { ChildDeletion, DeletionView } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import type { Comparison } from "../../engine/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  type Application,
  FINALIZER,
  hashJson,
  keyId,
  keyOf,
  keyOfStatus,
  type ObjectKey,
  type PlannedHook,
  TercetError,
  yieldsToConfirmation,
} from "../../model/index.ts";
import { type Duties, dutiesOf } from "../../policy/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";
import type { CallerAccess } from "../caller-access.ts";
import { withoutCredentials } from "../redact.ts";
import { previewDeletion } from "../session/deletion.ts";
import { byName } from "./listing.ts";

/** The hooks that a sync or a deletion runs, and any other that the merge brings. */
export function hooksOf(
  after: Pick<Comparison, "desired">,
  before: Pick<Comparison, "desired"> | undefined,
  occasion: "sync" | "deletion",
): PlannedHook[] {
  const known = new Set(before?.desired.hooks.map(({ object }) => hashJson(object)));
  const deleting = occasion === "deletion";
  return after.desired.hooks.flatMap(({ object }) => {
    const key = { ...keyOf(object), name: object.metadata.name ?? `${object.metadata.generateName}*` };
    const changed = !deleting && !known.has(hashJson(object));
    return (hookPhasesOf(object) ?? [])
      .filter((phase) => phase.endsWith("Delete") === deleting || changed)
      .map((phase) => ({ ...key, phase, changed }));
  });
}

const NO_DUTIES: Duties = { cascade: undefined, hooks: false };

/** A cascading request adds the resources finalizer, unless the deletion has begun: Kubernetes then takes no new one. */
function requestedDuties(application: Application, cascade: boolean): Duties {
  if (!cascade) return NO_DUTIES;
  const { metadata } = application;
  const finalizers = [...(metadata.finalizers ?? []), ...(metadata.deletionTimestamp ? [] : [FINALIZER.resources])];
  return dutiesOf({ ...application, metadata: { ...metadata, finalizers } }) ?? NO_DUTIES;
}

type Consequences = Omit<ChildDeletion, "name" | "namespace">;

/** `doomed` holds the uids of the Applications and sets that go. */
async function consequencesOf(inspection: Inspection, duties: Duties): Promise<[Consequences, doomed: string[]]> {
  const { comparison, resources, warnings } = await previewDeletion(inspection, duties);
  const hooks = hooksOf(comparison, undefined, "deletion").map((hook) => ({ ...keyOfStatus(hook), phase: hook.phase }));
  const view: Consequences = {
    cascade: duties.cascade !== undefined,
    resources: resources.map((each) => ({
      ...keyOfStatus(each),
      action: each.action === "keep" ? "keep" : yieldsToConfirmation(each) ? "confirm" : "delete",
      blocker: each.blocker,
    })),
    hooks: ["PreDelete", "PostDelete"].flatMap((phase) => hooks.filter((hook) => hook.phase === phase)),
    warnings,
  };
  const going = resources.filter(({ action }) => action !== "keep");
  return [withoutCredentials(view), uidsOf(comparison, going)];
}

/** Of the Applications and sets among the objects. Without any, nobody needs the right to list Applications. */
export function uidsOf({ extras }: Comparison, keys: readonly ObjectKey[]): string[] {
  const ids = new Set(keys.filter(({ group }) => group === APPLICATIONS.group).map(keyId));
  return extras.flatMap(({ key, live }) => (ids.has(keyId(key)) ? (live.metadata.uid ?? []) : []));
}

/** A child's own finalizers say whether its objects go with it. */
async function childConsequences(access: CallerAccess, child: Application): Promise<[Consequences, doomed: string[]]> {
  const duties = dutiesOf(child) ?? NO_DUTIES;
  const bare = { cascade: duties.cascade !== undefined, resources: [], hooks: [], warnings: [] };
  if (!bare.cascade) return [bare, []];
  try {
    return await access.inspect(child, (inspection) => consequencesOf(inspection, duties));
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    return [{ ...bare, warnings: withoutCredentials([`Its objects cannot be listed: ${error.message}`]) }, []];
  }
}

const PARALLEL_CHILDREN = 8;

/** The applications that go when objects do: those among them, those that they own, and so on down. */
export async function childrenOf(
  access: CallerAccess,
  parent: Application,
  doomed: readonly string[],
): Promise<{ children: ChildDeletion[]; hidden: number }> {
  const left = new Set(doomed.length > 0 ? await access.backend.applications() : []);
  const children: ChildDeletion[] = [];
  let hidden = 0;
  for (let uids = new Set(doomed); uids.size > 0; ) {
    const found = [...left]
      .filter(({ metadata }) => metadata.uid !== parent.metadata.uid)
      .filter(({ metadata }) => [metadata, ...(metadata.ownerReferences ?? [])].some(({ uid = "" }) => uids.has(uid)))
      .sort((a, b) => byName(a.metadata, b.metadata));
    for (const each of found) left.delete(each);
    const visible = found.filter((each) => access.may("get", each));
    hidden += found.length - visible.length;
    const results = await pLimit(PARALLEL_CHILDREN).map(visible, async (child) => {
      const [[view, below], { name, namespace = "" }] = [await childConsequences(access, child), child.metadata];
      return { view: { name, namespace, ...view }, below };
    });
    children.push(...results.map(({ view }) => view));
    uids = new Set(results.flatMap(({ below }) => below));
  }
  return { children, hidden };
}

/** For a digest. */
export const effectsOf = ({ cascade, resources, hooks }: Consequences): unknown[] => [
  cascade,
  resources.flatMap((each) => (each.action === "keep" ? [] : `${each.action} ${keyId(each)}`)).sort(),
  hooks,
];

/** What a request to delete the application would do now. */
export async function deletionOf(
  access: CallerAccess,
  application: Application,
  cascade: boolean,
): Promise<DeletionView> {
  const [own, doomed] = await access.inspect(application, (inspection) =>
    consequencesOf(inspection, requestedDuties(inspection.application, cascade)),
  );
  const { children, hidden } = await childrenOf(access, application, doomed);
  const unseen = `It also deletes applications that you may not see (${hidden}), and maybe their objects.`;
  return {
    ...own,
    warnings: hidden > 0 ? [...own.warnings, unseen] : own.warnings,
    children,
    digest: hashJson([application.metadata.uid, [own, ...children].map(effectsOf), hidden]),
  };
}
