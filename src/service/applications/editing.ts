import { applyPatch, type Operation as PatchStep } from "rfc6902";
import {
  applicationNamespaces,
  matchesNamespace,
  membershipViolation,
  projectViolations,
  sourceViolations,
} from "../../access/index.ts";
import { type ApplicationRef, RequestRefused } from "../../api/index.ts";
import { isStatus, retryOnConflict } from "../../cluster/index.ts";
import { APPLICATIONS, findProject, type Home, requireProject, resolveDestination } from "../../home/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  applyMergePatch,
  ARGO_API_VERSION,
  attempt,
  FINALIZER,
  type Json,
  jsonEqual,
  type JsonObject,
  maskIn,
  parseJson,
  sourcesOf,
  stringAt,
  stringifyJson,
  TercetError,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { withoutOurFinalizers } from "../../policy/index.ts";
import { change, validated } from "./requests.ts";
import { parsePatch, refusing } from "../input.ts";
import { denied, projectOf, type CallerAccess } from "../caller-access.ts";
import { refuseMasks, withHiddenValues } from "./write-back.ts";

/** The parts that a client may write. The controller's own memory is not among them: it says what may be pruned. */
function writable(given: object, place: { name: string; namespace?: string }, stored?: Application): Application {
  const { spec, metadata } = given as Partial<Application>;
  const { [ANNOTATION.state]: _state, ...own } = metadata?.annotations ?? {};
  const state = stored && annotationOf(stored, ANNOTATION.state);
  // Without its record, or with an older one, Argo CD's notifications controller would send its messages again.
  const notified = stored && annotationOf(stored, ANNOTATION.notified);
  // A client that writes the whole Application must not lift a freeze that it has never heard of.
  const freeze = stored && annotationOf(stored, ANNOTATION.freeze);
  const all = {
    ...own,
    ...(freeze !== undefined && { [ANNOTATION.freeze]: freeze }),
    ...(state && { [ANNOTATION.state]: state }),
    ...(notified && { [ANNOTATION.notified]: notified }),
  };
  const annotations = Object.keys(all).length > 0 ? all : undefined;
  return {
    apiVersion: ARGO_API_VERSION,
    kind: "Application",
    metadata: { ...place, labels: metadata?.labels, annotations, finalizers: metadata?.finalizers },
    spec: { ...spec, project: spec?.project || "default" } as Application["spec"],
  };
}

function violationsOf({ backend }: CallerAccess, home: Home, application: Application): string[] {
  const cluster = resolveDestination(home, application.spec.destination, backend.cluster.server);
  const project = requireProject(home, projectOf(application));
  return projectViolations(project, { application, cluster, homeNamespace: home.namespace });
}

/** To a caller who may not list every cluster, one that is refused looks like one that does not exist. */
function shownViolationsOf(access: CallerAccess, home: Home, application: Application): string[] {
  if (access.caller.may("clusters", "get", "*")) return violationsOf(access, home, application);
  const project = requireProject(home, projectOf(application));
  const foreign = membershipViolation(project, { application, homeNamespace: home.namespace });
  if (foreign) return [foreign];
  const ofSources = sourceViolations(project, sourcesOf(application.spec));
  try {
    if (violationsOf(access, home, application).length === ofSources.length) return ofSources;
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
  }
  return [
    ...ofSources,
    `The project "${project.name}" does not permit that destination, or its cluster is not registered. Use one of the project's spec.destinations.`,
  ];
}

/** Only someone who could change the project's rules may touch an application that breaks them. */
function checkOld(access: CallerAccess, home: Home, stored: Application): void {
  const project = projectOf(stored);
  if (!findProject(home, project) || access.caller.may("projects", "update", project)) return;
  // A destination that names no cluster breaks no rule, and must be open to repair.
  const violations = attempt(() => violationsOf(access, home, stored)) ?? [];
  if (violations.length === 0) return;
  const intro = `${stored.metadata.name} breaks its project's rules, so only someone who may update the project can change it.`;
  throw new RequestRefused("denied", [intro, ...violations].join("\n"));
}

async function admit(
  access: CallerAccess,
  wanted: Application,
  stored: Application | undefined,
  render: boolean,
): Promise<void> {
  const { namespace, shared } = access.backend;
  const home = await access.backend.home(projectOf(wanted));
  const inside = wanted.metadata.namespace ?? namespace;
  if (shared && inside !== namespace && !matchesNamespace(applicationNamespaces(home.settings), inside)) {
    throw new RequestRefused(
      "denied",
      `The namespace ${inside} may not hold Applications. Use ${namespace}, or add it to application.namespaces.`,
    );
  }
  if (stored) checkOld(access, home, stored);
  await refusing("invalid", async () => {
    const violations = shownViolationsOf(access, home, wanted);
    if (violations.length > 0) throw new RequestRefused("invalid", violations.join("\n"));
    const inputs = (application?: Application): unknown =>
      application && [sourcesOf(application.spec), projectOf(application)];
    if (!render || jsonEqual(inputs(wanted), inputs(stored))) return;
    await access.inspect(wanted, async (inspection) => (await inspection.render({})).objects());
  });
}

/** What `edit` makes of the shown application, checked, and with the values that were hidden from the caller. */
export function wantedFrom(
  access: CallerAccess,
  stored: Application,
  edit: (shown: Application) => object,
): Application {
  const place = { name: stored.metadata.name, namespace: stored.metadata.namespace };
  const shown = access.shown(stored);
  const wanted = validated(withHiddenValues(writable(edit(shown), place, stored), shown, stored));
  refuseMasks({ spec: wanted.spec });
  return wanted;
}

/** A JSON patch, since a merge patch could not write a null, which is a value to Helm. */
export function editOf({ metadata, spec }: Application): JsonObject[] {
  const { labels = {}, annotations = {}, finalizers = [] } = metadata;
  const parts = {
    "/spec": spec,
    "/metadata/labels": labels,
    "/metadata/annotations": annotations,
    "/metadata/finalizers": finalizers,
  };
  return Object.entries(parts).map(([path, value]) => ({ op: "add", path, value: value as Json }));
}

/** Replaces the spec, labels, annotations and finalizers with those that `edit` gives for the shown application. */
export function update(
  access: CallerAccess,
  ref: ApplicationRef,
  edit: (shown: Application) => object,
  { validate = true } = {},
): Promise<Application> {
  return access.change(ref, "update", async (stored) => {
    const wanted = wantedFrom(access, stored, edit);
    const moves = projectOf(wanted) !== projectOf(stored);
    if (moves && !(access.may("create", wanted) && access.may("update", wanted))) throw denied();
    await admit(access, wanted, stored, validate);
    return editOf(wanted);
  });
}

const FIRST_COMPARISON = { tries: 40, pauseMs: 50 };

/** A create that is repeated at once waits a moment, so that it can answer with a status. */
async function firstCompared(access: CallerAccess, ref: ApplicationRef, stored: Application): Promise<Application> {
  let latest = stored;
  for (
    let tries = 0;
    access.backend.shared && !latest.status?.reconciledAt && tries < FIRST_COMPARISON.tries;
    tries++
  ) {
    await sleep(FIRST_COMPARISON.pauseMs);
    latest = await access.find(ref, "create");
  }
  return latest;
}

export async function create(
  access: CallerAccess,
  given: object,
  { upsert = false, validate = true } = {},
): Promise<Application> {
  const { cluster, namespace: home } = access.backend;
  const name = stringAt(given, "metadata", "name") ?? "";
  const namespace = stringAt(given, "metadata", "namespace") || home;
  if (!access.may("create", { metadata: { name, namespace }, spec: { project: stringAt(given, "spec", "project") } }))
    throw denied();
  const wanted = validated(writable(given, { name, namespace }));
  const ref = { name, appNamespace: namespace };
  // Only an Application that exists has the values that masks stand for.
  if (upsert && maskIn(wanted.spec) !== undefined)
    return update(access, ref, (latest) => withMetadataOf(latest, wanted), { validate });
  refuseMasks({ spec: wanted.spec });
  await admit(access, wanted, undefined, validate);
  try {
    return await access.shownAfterWrite(
      (await cluster.create(APPLICATIONS, namespace, wanted)) as unknown as Application,
    );
  } catch (error) {
    if (!isStatus(error, 409)) throw error;
  }
  await access.backend.catchUp(wanted);
  const stored = await access.find(ref, "create");
  const shown = access.shown(stored);
  // A caller who may not update it must not learn whether a guess at a hidden value is right.
  const known = access.may("update", stored) ? [shown, stored] : [shown];
  if (known.some((each) => jsonEqual(writable(each, { name }), writable(withMetadataOf(each, wanted), { name }))))
    return access.shown(await firstCompared(access, ref, stored));
  if (upsert) return update(access, ref, (latest) => withMetadataOf(latest, wanted), { validate: false });
  throw new RequestRefused("invalid", `The existing application spec is different for ${name}.`, {
    fix: "To replace it, use upsert.",
    code: "exists",
  });
}

/** Other tools keep labels and annotations on an Application, which an upsert leaves alone. */
export function withMetadataOf({ metadata }: Application, wanted: Application): Application {
  const { labels, annotations, finalizers = metadata.finalizers } = wanted.metadata;
  const merged = {
    labels: labels ? { ...metadata.labels, ...labels } : metadata.labels,
    annotations: { ...metadata.annotations, ...annotations },
  };
  return { ...wanted, metadata: { ...metadata, ...merged, finalizers } };
}

/** The patch works on what the caller is shown, so that it cannot test for what is hidden. */
export function patched(shown: Application, text: string, type: string): object {
  const patch = parsePatch(text, type);
  if (!Array.isArray(patch)) return applyMergePatch(shown as Json, patch) as object;
  const document = parseJson(stringifyJson(shown)) as object;
  const steps = patch as unknown as PatchStep[];
  const failed = applyPatch(document, steps).findIndex(Boolean);
  if (failed < 0) return document;
  const step = `${stringAt(patch, failed, "op")} ${stringAt(patch, failed, "path")}`;
  throw new RequestRefused("invalid", `Step ${failed + 1} of the patch (${step}) does not apply.`);
}

export interface DeleteOptions {
  readonly cascade?: boolean;
  readonly propagationPolicy?: string;
}

export async function remove(access: CallerAccess, ref: ApplicationRef, options: DeleteOptions): Promise<void> {
  const { cascade = true, propagationPolicy = "" } = options;
  const released = (latest: Application): object => ({
    metadata: { finalizers: withoutOurFinalizers(latest).metadata.finalizers },
  });
  const { metadata } = await access.change(
    ref,
    "delete",
    (latest) => {
      const { finalizers = [], deletionTimestamp } = latest.metadata;
      if (!(cascade ? ["", "foreground", "background"] : [""]).includes(propagationPolicy)) {
        throw new RequestRefused("invalid", "propagationPolicy is foreground or background, and needs cascade.");
      }
      if (!cascade) return released(latest);
      const others = finalizers.filter((finalizer) => finalizer.split("/")[0] !== FINALIZER.resources);
      // Kubernetes takes no new finalizer once a deletion has begun.
      if (deletionTimestamp || (!propagationPolicy && others.length < finalizers.length)) return {};
      const finalizer = FINALIZER.resources + (propagationPolicy === "background" ? "/background" : "");
      return { metadata: { finalizers: [...others, finalizer] } };
    },
    { kind: "delete" },
  );
  const [{ cluster }, { namespace = "", name, uid }] = [access.backend, metadata];
  let resourceVersion = cascade ? undefined : metadata.resourceVersion;
  let tries = 0;
  // The controller or a set may put a finalizer back in between, so only a version without any is deleted.
  await retryOnConflict(async () => {
    if (tries++ > 0 && !cascade) {
      const again = await change(cluster, namespace, name, (latest) =>
        latest.metadata.uid === uid ? released(latest) : {},
      );
      resourceVersion = again.metadata.resourceVersion;
    }
    await cluster.delete({ type: APPLICATIONS, namespace, name }, { uid, resourceVersion });
  });
}
