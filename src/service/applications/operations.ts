import { demandsSignatures } from "../../access/index.ts";
import {
  type ApplicationRef,
  RequestRefused,
  type RevisionChoice,
  type RollbackRequest,
  type SyncRequest,
} from "../../api/index.ts";
import { admit, admitSources, type Home, requireProject } from "../../home/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  automationOf,
  hasMultipleSources,
  isTrue,
  type Operation,
  setting,
  sourcesOf,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { checkSyncRequest, type RequestedSync, syncOperation } from "../../policy/index.ts";
import { lookupFor } from "../home.ts";
import { rollbackOperation, validated } from "./requests.ts";
import { asReviewed } from "./review.ts";
import { denied, projectOf, type CallerAccess } from "../caller-access.ts";

/** For each source, the revision that was asked for. */
export function chosenRevisions({ spec }: Application, choice: RevisionChoice): (string | undefined)[] {
  const { revision, revisions = [], sourcePositions = [] } = choice;
  const sources = sourcesOf(spec);
  const isPlaced =
    revisions.length === sourcePositions.length && sourcePositions.every((at) => at >= 1 && at <= sources.length);
  if (!isPlaced || (revision && sources.length > 1)) {
    const how = `Give revisions, and for each a place in sourcePositions from 1 to ${sources.length}.`;
    throw new RequestRefused("invalid", `It is not clear which source a revision is for. ${how}`);
  }
  return sources.map((_, index) => revisions[sourcePositions.indexOf(index + 1)] || revision || undefined);
}

export function requestedOperation(
  application: Application,
  request: SyncRequest,
  revisions = chosenRevisions(application, request),
): Operation {
  const { prune, dryRun, strategy, resources, syncOptions, retryStrategy, infos, manifests } = request;
  return syncOperation(application.spec, {
    revisions,
    prune,
    dryRun,
    resources,
    syncStrategy: strategy,
    manifests: manifests && [...manifests],
    info: infos,
    ...(syncOptions && { syncOptions: [...(syncOptions.items ?? [])] }),
    ...(retryStrategy && { retry: retryStrategy }),
  });
}

/** Throws unless the project and the application's state allow the operation now. */
function checkOperation(
  { backend }: CallerAccess,
  home: Home,
  request: Pick<RequestedSync, "application" | "operation" | "forbidsReplace" | "holds">,
): void {
  const { application, operation } = request;
  const project = requireProject(home, projectOf(application));
  admit(home, { application, project, connectedTo: backend.cluster.server });
  admitSources(project, sourcesOf(operation.sync ?? {}));
  checkSyncRequest({ ...request, project, now: Date.now(), via: backend.shared ? "server" : "kubeconfig" });
}

const requested = ({ caller }: CallerAccess, operation: Operation): object => ({
  operation: { ...operation, initiatedBy: { username: caller.name || undefined } },
  status: { operationState: null },
});

export async function sync(access: CallerAccess, ref: ApplicationRef, request: SyncRequest): Promise<Application> {
  const askedAt = Date.now();
  await access.find(ref, "get");
  return access.change(ref, "sync", async (stored) => {
    const [home, application] = [await access.backend.home(projectOf(stored)), validated(stored)];
    const [sources, chosen] = [sourcesOf(application.spec), chosenRevisions(application, request)];
    const departs = sources.some(
      ({ targetRevision }, index) => chosen[index] && chosen[index] !== (targetRevision || "HEAD"),
    );
    const guardsRevisions = setting(home.settings.data, "application.sync.requireOverridePrivilegeForRevisionSync");
    const overrides = Boolean(request.manifests?.length) || (departs && guardsRevisions);
    if (overrides && !access.may("override", application)) throw denied();
    const operation = requestedOperation(application, request);
    const forbidsReplace = !setting(home.settings.data, "server.sync.replace.allowed");
    checkOperation(access, home, { application, operation, forbidsReplace });
    const reviewed = async (final: Operation): Promise<object> =>
      requested(access, await asReviewed(access, application, final, request.reviewed));
    // With only a kubeconfig, the caller may have no way to the repository, so the controller resolves the revision.
    if (operation.sync?.manifests || !access.backend.shared) return reviewed(operation);
    const lookup = lookupFor(home, application.spec.project, askedAt);
    const revisions = await access.inspect(application, ({ sources: remote }) =>
      Promise.all(sources.map((each, at) => remote.resolve(lookup, each, chosen[at] ?? each.targetRevision ?? ""))),
    );
    const resolved = requestedOperation(application, request, revisions);
    // These revisions belong to these sources, whatever becomes of the spec before the sync starts.
    const named = sources.map((source, at) => {
      // A tag's signature stands for its commit's, so the operation and its history entry must keep the tag's name.
      const keepsName =
        chosen[at] &&
        chosen[at] !== revisions[at] &&
        demandsSignatures(requireProject(home, projectOf(application)).spec);
      return keepsName ? { ...source, targetRevision: chosen[at] } : source;
    });
    const from = hasMultipleSources(application.spec) ? { sources: named } : { source: named[0] };
    return reviewed({ ...resolved, sync: { ...resolved.sync, ...from } });
  });
}

export const rollbackAction = ({ settings }: Home): string =>
  setting(settings.data, "server.rbac.rollback.enforce.enable") ? "rollback" : "sync";

/** Without `holds` it is refused under automated sync, as Argo CD's clients expect. */
export async function rollback(
  access: CallerAccess,
  ref: ApplicationRef,
  request: RollbackRequest,
  { holds }: { holds: boolean },
): Promise<Application> {
  return access.change(ref, rollbackAction(await access.backend.home()), async (stored) => {
    const [home, application] = [await access.backend.home(projectOf(stored)), validated(stored)];
    if (!holds && automationOf(application.spec)) {
      const way = 'Turn it off first, or use "tercet rollback", which holds until Git moves on.';
      throw new RequestRefused(
        "state",
        `Cannot roll back ${ref.name}: automated sync is on, which would undo it. ${way}`,
      );
    }
    const operation = rollbackOperation(application, request.id, { prune: request.prune, dryRun: request.dryRun });
    checkOperation(access, home, { application, operation, holds });
    return requested(access, await asReviewed(access, application, operation, request.reviewed));
  });
}

const REFRESH = { pollMs: 100, longestMs: 120_000 };

/** Has the controller compare, and gives the application once it has. */
export async function refreshed(
  access: CallerAccess,
  ref: ApplicationRef,
  kind: "normal" | "hard",
  signal?: AbortSignal,
): Promise<Application> {
  const request = (latest: Application): Record<string, string> => {
    if (isTrue(annotationOf(latest, ANNOTATION.skipReconcile)))
      throw new RequestRefused("state", `${ref.name} has the annotation ${ANNOTATION.skipReconcile}. Remove it first.`);
    const strongest = annotationOf(latest, ANNOTATION.refresh) === "hard" ? "hard" : kind;
    return { [ANNOTATION.refresh]: strongest, [ANNOTATION.refreshTimestamp]: new Date().toISOString() };
  };
  const { askRefresh } = access.backend;
  const found = await access.find(ref);
  askRefresh?.(found, request(found));
  let application = await (askRefresh
    ? access.find(ref)
    : access.change(ref, "get", (latest) => ({ metadata: { annotations: request(latest) } })));
  const deadline = Date.now() + REFRESH.longestMs;
  // No comparison is made of an application that is being deleted.
  while (annotationOf(application, ANNOTATION.refresh) && !application.metadata.deletionTimestamp && !signal?.aborted) {
    if (Date.now() > deadline)
      throw new RequestRefused(
        "unavailable",
        `No controller has refreshed ${ref.name} in two minutes. Is "tercet serve" running?`,
      );
    await sleep(REFRESH.pollMs, signal);
    application = await access.find(ref);
  }
  return access.shown(application);
}
