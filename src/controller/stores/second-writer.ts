import { storeKey } from "../../cluster/index.ts";
import { type Json, jsonEqual, type KubeObject, objectsAt, stringAt, valueAt } from "../../model/index.ts";

/** Not the manager of applied objects: an Application may itself be one, and its status is no part of that. */
export const STATUS_MANAGER = "tercet";

/** These write a whole manifest, and any status in it is a copy: kubectl's apply, edit and replace, and a parent application. */
export const COPIER = /^(?:kubectl(?:-(?:client-side-apply|edit|replace|create))?|argocd-controller)$/;

/** Only a controller sets these. Each is a scalar or a list of scalars, which no client respells when it writes them back. */
const FIELDS = {
  "a verdict": [
    ["reconciledAt"],
    ["sync", "status"],
    ["sync", "revision"],
    ["sync", "revisions"],
    ["health", "status"],
  ],
  "a sync's progress": ["phase", "message", "startedAt", "finishedAt"].map((name) => ["operationState", name]),
} as const;

const TIMES = [["reconciledAt"], ["operationState", "startedAt"], ["operationState", "finishedAt"]] as const;
/** How far an unknown controller's clock, and the time that its comparison took, may put a new status into the past. */
const FRESH_MS = 60_000;
const ARGO_CONTROLLER = "argocd-application-controller";

export interface ForeignWrite {
  readonly what: string;
  readonly manager: string;
}

export interface StatusWrite {
  readonly key: string;
  readonly at: number;
  readonly isForeign: boolean;
}

const owns = (entry: Json, path: readonly string[]): boolean =>
  Boolean(valueAt(entry, "fieldsV1", "f:status", ...path.map((step) => `f:${step}`)));

/** When each controller that has a part in an Application's status last wrote to it, by the API server's clock. */
export const statusWritesOf = (application: KubeObject): StatusWrite[] =>
  objectsAt(application, "metadata", "managedFields").flatMap((entry) => {
    const [manager, at] = [stringAt(entry, "manager") ?? "", Date.parse(stringAt(entry, "time") ?? "")];
    const isController = Object.values(FIELDS).some((paths) => paths.some((path) => owns(entry, path)));
    if (!isController || COPIER.test(manager) || Number.isNaN(at)) return [];
    return [{ key: storeKey(application), at, isForeign: manager !== STATUS_MANAGER }];
  });

/** Times are whole seconds. Within one, the other controller may have been the last. */
export const laterWrite = (one: StatusWrite | undefined, other: StatusWrite): StatusWrite =>
  !one || other.at > one.at || (other.at === one.at && other.isForeign) ? other : one;

/** A backup tells of the past: one of its times has gone back, or all that are new were long over when it was written. */
function isRestored(before: KubeObject, after: KubeObject, writtenAt: number): boolean {
  const times = TIMES.map((path) => [before, after].map((each) => Date.parse(stringAt(each, "status", ...path) ?? "")));
  const changed = times.flatMap(([was = Number.NaN, is = Number.NaN]) => (is && is !== was ? { was, is } : []));
  if (changed.length === 0) return false;
  const latestBefore = Math.max(...times.map(([was]) => was || 0));
  return changed.every(({ is }) => is < latestBefore || is < writtenAt - FRESH_MS);
}

/**
 * What another controller has written between two versions of an Application. The API server names the manager of each
 * field in `after`. What is there at first sight counts for nothing, nor does a removal or a request to terminate.
 */
export function foreignWrite(before: KubeObject, after: KubeObject): ForeignWrite | undefined {
  if (before.metadata.uid !== after.metadata.uid) return undefined;
  const isTerminating = stringAt(after, "status", "operationState", "phase") === "Terminating";
  for (const [what, paths] of Object.entries(FIELDS)) {
    for (const path of paths) {
      const value = valueAt(after, "status", ...path);
      if (!value || jsonEqual(value, valueAt(before, "status", ...path))) continue;
      if (isTerminating && path[0] === "operationState") continue;
      const owners = objectsAt(after, "metadata", "managedFields").filter((entry) => owns(entry, path));
      const managers = owners.map((entry) => stringAt(entry, "manager") ?? "");
      const [manager] = managers;
      if (manager === undefined || managers.some((name) => name === STATUS_MANAGER || COPIER.test(name))) continue;
      const writtenAt = Date.parse(stringAt(owners[0], "time") ?? "");
      if (manager === ARGO_CONTROLLER || !isRestored(before, after, writtenAt)) return { what, manager };
    }
  }
  return undefined;
}
