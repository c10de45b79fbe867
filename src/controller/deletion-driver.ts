import {
  AwaitsConfirmation,
  deleteApplication,
  deleteHooksFor,
  findProject,
  type Pinned,
  requireProject,
} from "../engine/index.ts";
import { type Application, jsonEqual, messageOf, setting, stateOf, type Warning, withState } from "../model/index.ts";
import { jitteredBackoff, sleep, WOKEN } from "../platform/index.ts";
import type { Rendered, RenderedObject } from "../source/index.ts";
import { type Duties, dutiesOf, withoutOurFinalizers } from "./finalizers.ts";
import { howToApprove, isApprovedSince } from "./inputs.ts";
import type { Surroundings } from "./operation-driver.ts";
import { conditionsFrom } from "./status.ts";

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 180_000;

/** Does what the finalizers of a deleted Application ask for, and then lets it go. */
export class DeletionDriver {
  done = false;
  readonly #around: Surroundings;
  readonly #duties: Duties;
  readonly #stopping = new AbortController();
  #woken = new AbortController();
  #told = "";

  constructor(around: Surroundings, duties: Duties) {
    this.#around = around;
    this.#duties = duties;
    void this.#drive();
  }

  /** Someone who takes a finalizer off means the deletion to stop there. */
  supervise(application: Application): void {
    if (!jsonEqual(dutiesOf(application), this.#duties))
      this.#stopping.abort(new Error("The finalizers have changed."));
    this.#around.comparer.wake();
    this.retryNow();
  }

  retryNow(): void {
    this.#woken.abort(WOKEN);
  }

  async #drive(): Promise<void> {
    const { services, record } = this.#around;
    const { signal } = this.#stopping;
    const letGo = (): void => this.#stopping.abort(this.#around.signal.reason);
    this.#around.signal.addEventListener("abort", letGo);
    for (let failures = 1; record.current && !signal.aborted; failures++) {
      this.#woken = new AbortController();
      try {
        await this.#attempt(record.current);
        break;
      } catch (error) {
        if (signal.aborted) break;
        const message = `${messageOf(error)}\nThe deletion is tried again. To give it up and leave what remains, remove the Application's finalizers.`;
        this.#tell(
          error instanceof AwaitsConfirmation
            ? { type: "DeletionWarning", message: error.message }
            : { type: "DeletionError", message },
        );
        const waitMs = jitteredBackoff(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
        await sleep(waitMs, AbortSignal.any([signal, this.#woken.signal]), services.clock);
      }
    }
    this.#around.signal.removeEventListener("abort", letGo);
    this.done = true;
    this.#around.onPause();
  }

  async #attempt(stored: Application): Promise<void> {
    const { services, record, comparer } = this.#around;
    const { cascade } = this.#duties;
    if (!cascade) {
      await record.update(withoutOurFinalizers);
      const message = "Deleted the application, and left its objects";
      return services.events.record(stored, { reason: "ResourceDeleted", message });
    }
    const application = comparer.checked(stored);
    if (comparer.tenancy.isUnregistered(application)) {
      await record.update(withoutOurFinalizers);
      const message = "Deleted the application, but none of its objects: its cluster is not registered";
      return services.events.record(application, { reason: "ResourceDeleted", message });
    }
    const { metadata } = application;
    const hooks = this.#duties.hooks ? await this.#hooksOf(application) : [];
    // A hook that has succeeded does not run again. One that has failed gets a new attempt.
    const { attempt: last = 0, hooks: before = [] } = stateOf(application).deletion ?? {};
    const results = before.filter(({ hookPhase }) => hookPhase !== "Failed");
    const attempt = results.length < before.length ? last + 1 : last;
    await deleteApplication(comparer.contextFor(application), {
      hooks,
      inventory: await comparer.inventoryFor(application, { objects: () => hooks }),
      cascade,
      attempt,
      results,
      signal: this.#stopping.signal,
      howToApprove: howToApprove(application),
      approved: () => isApprovedSince(record.current, metadata.deletionTimestamp),
      saveHooks: async (latest) => {
        const deletion = { attempt, hooks: latest.map((result) => ({ ...result, message: undefined })) };
        await record.update((current) => withState(current, { deletion }));
      },
      report: ({ activity, message }) => activity === "writing" || this.#tell({ type: "DeletionWarning", message }),
    });
    await record.update(withoutOurFinalizers);
    services.events.record(application, { reason: "ResourceDeleted", message: "Deleted the application" });
  }

  async #hooksOf(application: Application): Promise<RenderedObject[]> {
    const { services, comparer } = this.#around;
    const home = services.home();
    const isAdmins =
      application.metadata.namespace === home.namespace &&
      !setting(home.settings.data, "application.sync.impersonation.enabled");
    // Only its project says where a tenant's hooks may run, and as whom.
    const project = (isAdmins ? findProject : requireProject)(home, application.spec.project);
    const render = (pinned: Pinned): Promise<Rendered> =>
      comparer.render(application, pinned, { notBefore: Date.now() });
    return deleteHooksFor(application, { render, syncedOnly: !project });
  }

  #tell(condition: Warning): void {
    const { services, record } = this.#around;
    if (condition.message === this.#told) return;
    this.#told = condition.message;
    if (condition.type === "DeletionError")
      services.log.warn({ application: record.current?.metadata.name }, condition.message);
    const told = (current: Application): Application => ({
      ...current,
      status: { ...current.status, conditions: conditionsFrom(current.status, [condition], services.clock.now()) },
    });
    // It only informs, so a write that fails is not worth stopping for.
    record.update(told).catch(() => {});
  }
}
