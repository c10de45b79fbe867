import { createHash } from "node:crypto";
import { activeWindows, windowBlock, windowsOf } from "../../access/index.ts";
import {
  type ActivityList,
  type AllActivity,
  type ApplicationChange,
  type ApplicationFilter,
  type ApplicationPage,
  type ApplicationPermissions,
  type ApplicationQuery,
  type ApplicationRows,
  type ApplicationRef,
  type ApplicationSummary,
  type ApplicationWindows,
  type Confirmation,
  type ConfirmRequest,
  type DeletionView,
  type EditCheck,
  type EditCheckRequest,
  type FreezeRequest,
  type ItemList,
  type ManagedResource,
  type Paused,
  type PlanView,
  RequestRefused,
  type ResourceQuery,
  type Restoration,
  type RestorePreview,
  type RestoreRequest,
  type RollbackRequest,
  type SavedObjects,
  type SummaryChange,
  type SyncRequest,
  type Why,
} from "../../api/index.ts";
import { isNewer } from "../../cluster/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { requireProject } from "../../home/index.ts";
import { type Application, applicationKey, type ApplicationSpec, type DiffReport } from "../../model/index.ts";
import { explain } from "../../why/index.ts";
import { type CallerAccess, projectOf } from "../caller-access.ts";
import { freeze, unfreeze } from "../incident/freeze.ts";
import { onPausedCluster } from "../incident/paused.ts";
import { refusing } from "../input.ts";
import { withoutCredentials, withoutSecretValues } from "../redact.ts";
import { actionRightsOf } from "../resources/actions/actions.ts";
import { filterInSlices, mapInSlices } from "../../platform/index.ts";
import { activity, type ActivityQuery, allActivity } from "../undo/activity.ts";
import { previewRestore, restore, savedObjects } from "../undo/restore.ts";
import { changesOf } from "./changes.ts";
import { compared, managedResources, manifestsOf, type RenderChoice, shownDiff } from "./compared.ts";
import { deletionOf } from "./deletion.ts";
import { create, type DeleteOptions, patched, remove, update } from "./editing.ts";
import { factsOf, withHookLogs } from "./facts.ts";
import { byName, filterBy, listMetadataOf, pageOf, rowsOf, summaryOf } from "./listing.ts";
import { confirm, confirmationOf } from "./confirmation.ts";
import { refreshed, rollback, rollbackAction, sync } from "./operations.ts";
import { planOf, type PreviewRequest, previewOf } from "./plan.ts";
import { serverSideDiff } from "./server-side-diff.ts";
import { terminationOf, validated } from "./requests.ts";
import { askSource, type RevisionQuery, TOPICS } from "./revisions.ts";
import type { DiffRequest, ServerSideDiff } from "./server-side-diff.ts";

const versionOf = ({ metadata }: Application): string => metadata.resourceVersion ?? "";

/** What a caller can ask of applications. Each method checks the caller's rights, and gives only what may be shown. */
export class ApplicationsApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async list(filter: ApplicationFilter = {}): Promise<ItemList<Application>> {
    const visible = await this.#access.applications(filter.appNamespace);
    const found = await filterInSlices(visible, await refusing("invalid", () => filterBy(filter)));
    found.sort((a, b) => byName(a.metadata, b.metadata));
    return { metadata: listMetadataOf(visible), items: await mapInSlices(found, (each) => this.#access.shown(each)) };
  }

  async page(query: ApplicationQuery = {}): Promise<ApplicationPage> {
    return pageOf(await this.#access.applications(), query, await onPausedCluster(this.#access));
  }

  async rows(query: ApplicationQuery): Promise<ApplicationRows> {
    const isVisible = (application: Application): boolean => this.#access.may("get", application);
    return rowsOf(await this.#access.backend.applications(), query, isVisible, await onPausedCluster(this.#access));
  }

  async summary(ref: ApplicationRef): Promise<ApplicationSummary> {
    const application = await this.#access.find(ref);
    return summaryOf(application, (await onPausedCluster(this.#access))?.(application));
  }

  /** Opens with the current state, less what a list at `resourceVersion` already had. It ends with the signal. */
  async watch(
    filter: ApplicationFilter & { resourceVersion?: string },
    signal: AbortSignal,
  ): Promise<AsyncIterable<ApplicationChange>> {
    const selects = await refusing("invalid", () => filterBy(filter));
    // A verdict that is not stored changes no version.
    const listedAt = filter.name || this.#access.backend.cluster.readOnly ? undefined : filter.resourceVersion;
    return changesOf(this.#access.backend, {
      isVisible: (application) => selects(application) && this.#access.may("get", application),
      isKnown: (application) => Boolean(listedAt) && !isNewer(versionOf(application), listedAt ?? ""),
      show: (application) => this.#access.shown(application),
      namespace: filter.appNamespace,
      signal,
    });
  }

  /** Tells only of changes that show in a summary. With `initial`, it opens with every application. */
  async watchSummaries({ initial }: { initial?: boolean }, signal: AbortSignal): Promise<AsyncIterable<SummaryChange>> {
    const isVisible = (application: Application): boolean => this.#access.may("get", application);
    const isPaused = await onPausedCluster(this.#access);
    const show = (application: Application): ApplicationSummary => summaryOf(application, isPaused?.(application));
    return changesOf(this.#access.backend, { isVisible, isKnown: () => !initial, show, signal });
  }

  /** With `refresh`, it waits until a controller has compared again. */
  async get(
    ref: ApplicationRef,
    options: { refresh?: "normal" | "hard"; signal?: AbortSignal } = {},
  ): Promise<Application> {
    const { refresh, signal } = options;
    return refresh ? refreshed(this.#access, ref, refresh, signal) : this.#access.shown(await this.#access.find(ref));
  }

  /** `validate`, which is on unless switched off, renders the sources first. The project's rules always bind. */
  create(application: object, options: { upsert?: boolean; validate?: boolean } = {}): Promise<Application> {
    return create(this.#access, application, options);
  }

  update(ref: ApplicationRef, application: object, options: { validate?: boolean } = {}): Promise<Application> {
    return update(this.#access, ref, () => application, options);
  }

  async updateSpec(ref: ApplicationRef, spec: object, options: { validate?: boolean } = {}): Promise<ApplicationSpec> {
    return (await update(this.#access, ref, (shown) => ({ ...shown, spec }), options)).spec;
  }

  async patch(ref: ApplicationRef, patch: string, patchType: "json" | "merge" = "json"): Promise<Application> {
    await this.#access.find(ref);
    return update(this.#access, ref, (shown) => patched(shown, patch, patchType));
  }

  /** Returns at once. The controller then deletes the objects, unless `cascade` is false. */
  async delete(ref: ApplicationRef, options: DeleteOptions & { digest?: string } = {}): Promise<void> {
    await this.#access.find(ref);
    if (options.digest && options.digest !== (await this.deletion(ref, options)).digest)
      throw new RequestRefused(
        "conflict",
        "What the deletion takes has changed since it was reviewed. Review it again.",
      );
    return remove(this.#access, ref, options);
  }

  /** What `delete` would do now. It writes nothing. */
  async deletion(ref: ApplicationRef, { cascade = true }: Pick<DeleteOptions, "cascade"> = {}): Promise<DeletionView> {
    return deletionOf(this.#access, await this.#access.find(ref), cascade);
  }

  /** Hands the controller the operation, and does not wait for it. */
  sync(ref: ApplicationRef, request: SyncRequest = {}): Promise<Application> {
    return sync(this.#access, ref, request);
  }

  rollback(ref: ApplicationRef, request: RollbackRequest = {}): Promise<Application> {
    return rollback(this.#access, ref, request, { holds: false });
  }

  /** Also under automated sync, which then leaves it in place until Git renders something new or someone syncs. */
  rollbackAndHold(ref: ApplicationRef, request: RollbackRequest = {}): Promise<Application> {
    return rollback(this.#access, ref, request, { holds: true });
  }

  freeze(ref: ApplicationRef, request: FreezeRequest): Promise<Application> {
    return freeze(this.#access, ref, request);
  }

  unfreeze(ref: ApplicationRef): Promise<Application> {
    return unfreeze(this.#access, ref);
  }

  async checkEdit(ref: ApplicationRef, request: EditCheckRequest): Promise<EditCheck> {
    return (await import("../incident/edit-check.ts")).checkEdit(this.#access, ref, request);
  }

  async paused({ appNamespace }: { appNamespace?: string } = {}): Promise<Paused> {
    const isPaused = await onPausedCluster(this.#access);
    return {
      applications: isPaused
        ? (await this.#access.applications(appNamespace)).filter(isPaused).map(applicationKey)
        : [],
    };
  }

  async terminate(ref: ApplicationRef): Promise<void> {
    await this.#access.change(ref, "sync", terminationOf, { kind: "action", message: "terminate" });
  }

  async confirmation(ref: ApplicationRef): Promise<Confirmation> {
    return confirmationOf(this.#access, await this.#access.find(ref));
  }

  /** Approves the deletions that a sync, automation or the application's own deletion waits for. */
  confirm(ref: ApplicationRef, request: ConfirmRequest = {}): Promise<Application> {
    return confirm(this.#access, ref, request);
  }

  /** Who did what, the newest first. */
  activity(ref: ApplicationRef): Promise<ActivityList> {
    return activity(this.#access, ref);
  }

  allActivity(query: ActivityQuery = {}): Promise<AllActivity> {
    return allActivity(this.#access, query);
  }

  /** The deleted objects of which there is a copy. These two work for an Application that is gone, too. */
  saved(ref: ApplicationRef): Promise<SavedObjects> {
    return savedObjects(this.#access, ref);
  }

  previewRestore(ref: ApplicationRef, request: RestoreRequest): Promise<RestorePreview> {
    return previewRestore(this.#access, ref, request);
  }

  restore(ref: ApplicationRef, request: RestoreRequest = {}): Promise<Restoration> {
    return restore(this.#access, ref, request);
  }

  async permissions(ref: ApplicationRef): Promise<ApplicationPermissions> {
    const application = await this.#access.find(ref);
    const { readOnly } = this.#access.backend.cluster;
    const may = (action: string): boolean => !readOnly && this.#access.may(action, application);
    const home = await this.#access.backend.home();
    return {
      sync: may("sync"),
      rollback: may(rollbackAction(home)),
      update: may("update"),
      delete: may("delete"),
      logs: this.#access.may("get", application, "logs"),
      actions: actionRightsOf(application, home.settings).some(may),
    };
  }

  /** The sync windows that select the application, and whether they let a sync by hand start now. */
  async syncWindows(ref: ApplicationRef): Promise<ApplicationWindows> {
    const application = validated(await this.#access.find(ref));
    const project = requireProject(await this.#access.backend.home(projectOf(application)), projectOf(application));
    const [assignedWindows, now] = [windowsOf(project, application), Date.now()];
    const canSync = !windowBlock(project, application, { manual: true, now });
    return { assignedWindows, activeWindows: activeWindows(assignedWindows, now), canSync };
  }

  async why(ref: ApplicationRef): Promise<Why> {
    return withoutCredentials(explain(await factsOf(this.#access, await this.#access.find(ref))));
  }

  async diff(ref: ApplicationRef, options: RenderChoice & { explain?: boolean } = {}): Promise<DiffReport> {
    return this.#inspect(ref, async (inspection) =>
      shownDiff(await compared(inspection, options), options.explain ?? false),
    );
  }

  /** The running or last operation. */
  async plan(ref: ApplicationRef): Promise<PlanView> {
    const application = await this.#access.find(ref);
    const plan = planOf(withoutSecretValues(application), this.#access.backend.syncView(application));
    return withHookLogs(this.#access, application, this.#access.withAllowedLogs(application, plan));
  }

  /** What a sync would do now. It writes nothing. */
  async preview(ref: ApplicationRef, request: PreviewRequest = {}): Promise<PlanView> {
    return this.#inspect(ref, (inspection) => previewOf(this.#access, inspection, request));
  }

  async manifests(ref: ApplicationRef, choice: RenderChoice = {}): Promise<{ manifests: string[]; revision?: string }> {
    return this.#inspect(ref, (inspection) => manifestsOf(inspection, { latest: true, ...choice }));
  }

  /** Renders a caller's own files. The server's keys and credentials serve that render, so it takes `override`. */
  async manifestsWithFiles(ref: ApplicationRef, upload: Buffer, checksum?: string): Promise<{ manifests: string[] }> {
    await this.#access.find(ref);
    const application = await this.#access.find(ref, "override");
    if (upload.length === 0 || (checksum && checksum !== createHash("sha256").update(upload).digest("hex")))
      throw new RequestRefused(
        "invalid",
        "The upload is empty, or its SHA-256 is not the given checksum. Send it again.",
      );
    return this.#access.inspect(application, (inspection) => manifestsOf(inspection, { latest: true }, upload));
  }

  async managedResources(ref: ApplicationRef, query: ResourceQuery = {}): Promise<{ items: ManagedResource[] }> {
    return this.#inspect(ref, async (inspection) => ({
      items: managedResources(await compared(inspection, {}), query),
    }));
  }

  async serverSideDiff(ref: ApplicationRef, request: DiffRequest): Promise<ServerSideDiff> {
    return this.#inspect(ref, (inspection) => serverSideDiff(inspection, request));
  }

  async revision(ref: ApplicationRef, query: RevisionQuery, topic: keyof typeof TOPICS): Promise<object> {
    return askSource<object>(this.#access, await this.#access.find(ref), query, TOPICS[topic]);
  }

  async #inspect<T>(ref: ApplicationRef, use: (inspection: Inspection) => Promise<T>): Promise<T> {
    return this.#access.inspect(await this.#access.find(ref), use);
  }
}
