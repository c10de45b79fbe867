import { mayHoldSets } from "../../access/index.ts";
import { RequestRefused, type SetRef } from "../../api/index.ts";
import { isStatus, retryOnConflict } from "../../cluster/index.ts";
import { APPLICATION_SETS, type Home, requireProject } from "../../home/index.ts";
import {
  ANNOTATION,
  type ApplicationSet,
  ARGO_API_VERSION,
  displayUrl,
  GENERATOR_KINDS,
  generatorsIn,
  type Json,
  jsonEqual,
  type KubeObject,
  mapMembers,
  setPolicy,
  stringAt,
  timestamp,
} from "../../model/index.ts";
import { refuseMasks } from "../applications/write-back.ts";
import { type CallerAccess, denied } from "../caller-access.ts";
import { recordChange } from "../events.ts";
import { refusing } from "../input.ts";
import { findSet, maySet, projectOfSet } from "./access.ts";
import { heldDeletionOf, shownSet } from "./view.ts";

const refOf = ({ metadata: { namespace = "", name } }: ApplicationSet) => ({ type: APPLICATION_SETS, namespace, name });

/** A generator's own template may name another project than the set's. */
function projectsOf(set: ApplicationSet): string[] {
  const others = generatorsIn(set).flatMap((entry) =>
    GENERATOR_KINDS.flatMap((kind) => stringAt(entry, kind, "template", "spec", "project") || []),
  );
  return [...new Set([projectOfSet(set), ...others])];
}

/** The parts of a set that a client may write, if the caller may create it and it is valid. */
export async function admitted(access: CallerAccess, given: object): Promise<{ set: ApplicationSet; home: Home }> {
  const { backend } = access;
  const { spec, metadata } = given as Partial<ApplicationSet>;
  const { labels, annotations, finalizers } = metadata ?? {};
  const name = stringAt(given, "metadata", "name") ?? "";
  const namespace = stringAt(given, "metadata", "namespace") || backend.namespace;
  const written = {
    apiVersion: ARGO_API_VERSION,
    kind: "ApplicationSet",
    metadata: { name, namespace, labels, annotations, finalizers },
    spec,
  } as ApplicationSet;
  const projects = projectsOf(written);
  if (!projects.every((project) => maySet(access, "create", written, project))) throw denied();
  if (backend.shared && projects.some((project) => project.includes("{{"))) {
    throw new RequestRefused(
      "invalid",
      "The API takes no set with a templated project, since its generators could then choose any. Name the project, or apply the set with kubectl.",
    );
  }
  const { set, problems } = (await import("../../appset/index.ts")).checkSet(written as unknown as Json);
  if (!set) {
    const errors = problems.filter(({ severity }) => severity === "error").map(({ message }) => message);
    throw new RequestRefused("invalid", [`The ApplicationSet ${name} is not valid.`, ...errors].join("\n"));
  }
  const home = await backend.home(projects[0]);
  if (backend.shared && !mayHoldSets(home, namespace)) {
    throw new RequestRefused(
      "denied",
      `The namespace ${namespace} may not hold ApplicationSets. Use ${home.namespace}, or add it to applicationsetcontroller.namespaces and application.namespaces.`,
    );
  }
  for (const project of projects.filter((each) => !each.includes("{{")))
    await refusing("invalid", () => requireProject(home, project));
  return { set, home };
}

const note = ({ backend, caller }: CallerAccess, set: ApplicationSet, reason: string, what: string): Promise<void> =>
  recordChange(backend.cluster, set as unknown as KubeObject, reason, `${caller.name} ${what}`);

/** A client that sends back what it was shown must not take the credentials out of the stored addresses. */
function withStoredUrls<T>(spec: T, stored: T): T {
  const urls = new Map<unknown, string>();
  const mapUrls = (value: unknown, change: (url: string) => string, key = ""): unknown =>
    key === "repoURL" && typeof value === "string"
      ? change(value)
      : mapMembers(value, (item, name) => mapUrls(item, change, name));
  mapUrls(stored, (url) => (urls.set(displayUrl(url), url), url));
  return mapUrls(spec, (url) => urls.get(url) ?? url) as T;
}

/** Other tools keep labels and annotations on a set, and the controller a finalizer. An upsert leaves those alone. */
function merged(stored: ApplicationSet, { metadata, spec }: ApplicationSet): ApplicationSet {
  const { labels, annotations, finalizers = stored.metadata.finalizers } = metadata;
  const kept = {
    labels: labels ? { ...stored.metadata.labels, ...labels } : stored.metadata.labels,
    annotations: annotations ? { ...stored.metadata.annotations, ...annotations } : stored.metadata.annotations,
  };
  return { ...stored, metadata: { ...stored.metadata, ...kept, finalizers }, spec: withStoredUrls(spec, stored.spec) };
}

export async function store(access: CallerAccess, set: ApplicationSet, upsert: boolean): Promise<ApplicationSet> {
  const { cluster } = access.backend;
  const { namespace, name } = refOf(set);
  refuseMasks({ spec: set.spec });
  try {
    const created = (await cluster.create(APPLICATION_SETS, namespace, set)) as unknown as ApplicationSet;
    await note(access, created, "ResourceCreated", "created the ApplicationSet");
    return created;
  } catch (error) {
    if (!isStatus(error, 409)) throw error;
  }
  return retryOnConflict(async () => {
    const stored = await findSet(access, { name, appsetNamespace: namespace }, "create");
    const wanted = merged(stored, set);
    const mayUpdate = [stored, set].every((each) =>
      projectsOf(each).every((project) => maySet(access, "update", each, project)),
    );
    // A caller who may not update it must not learn whether a guess at a hidden value is right.
    const hides = !mayUpdate && !jsonEqual(shownSet(access, stored, []).spec, stored.spec);
    if (!hides && jsonEqual(wanted, stored)) return stored;
    if (!upsert)
      throw new RequestRefused(
        "invalid",
        `The existing ApplicationSet spec is different for ${name}. To replace it, use upsert.`,
      );
    if (!mayUpdate) throw denied();
    const updated = (await cluster.update(refOf(set), wanted)) as unknown as ApplicationSet;
    await note(access, updated, "ResourceUpdated", "updated the ApplicationSet");
    return updated;
  });
}

export async function remove(access: CallerAccess, ref: SetRef): Promise<void> {
  const { backend } = access;
  await retryOnConflict(async () => {
    const set = await findSet(access, ref, "delete");
    const { uid, resourceVersion } = set.metadata;
    // So its Applications stay even where no controller has given it the finalizer that saves them.
    const propagation = setPolicy(set, (await backend.home()).settings).deletes ? "Background" : "Orphan";
    await backend.cluster.delete(refOf(set), { uid, resourceVersion, propagation });
    await note(access, set, "ResourceDeleted", "deleted the ApplicationSet");
  });
}

export const mayConfirm = (access: CallerAccess, set: ApplicationSet): boolean =>
  ["update", "delete"].every((action) => maySet(access, action, set));

/** With `question`, it confirms that one or none. */
export function confirm(access: CallerAccess, ref: SetRef, question?: string): Promise<void> {
  return retryOnConflict(async () => {
    const set = await findSet(access, ref, "update");
    if (!mayConfirm(access, set)) throw denied();
    const held = heldDeletionOf(set);
    if (!held) throw new RequestRefused("state", `${ref.name} has no deletion that waits to be confirmed.`);
    if (question && question !== held.message)
      throw new RequestRefused("state", `${ref.name} now asks about other Applications. Look at it again.`);
    const now = timestamp(Math.max(Date.now(), Date.parse(held.lastTransitionTime ?? "") || 0));
    const metadata = {
      resourceVersion: set.metadata.resourceVersion,
      annotations: { [ANNOTATION.deletionApproved]: now },
    };
    await access.backend.cluster.patch(refOf(set), "merge", { metadata });
    await note(access, set, "DeletionConfirmed", "confirmed the deletion of Applications");
  });
}
