import { type Application, applicationKey } from "../../model/index.ts";
import { filterInSlices, mapInSlices, startOneByOne } from "../../platform/index.ts";
import type { Services } from "../services.ts";
import type { Leadership } from "../sharding/leadership.ts";
import { ApplicationWorker } from "./worker.ts";

/** A worker for each Application that this replica leads, and that is not left alone. There may be thousands. */
export class Workers {
  readonly #services: Services;
  readonly #leadership: Leadership;
  readonly #isSkipped: (application: Application) => boolean;
  readonly #workers = new Map<string, ApplicationWorker>();
  #isStopped = false;
  /** Until the last change of leadership, another replica may have synced a later commit than Git has told us of. */
  #reviewedAt = 0;

  constructor(services: Services, leadership: Leadership, isSkipped: (application: Application) => boolean) {
    this.#services = services;
    this.#leadership = leadership;
    this.#isSkipped = isSkipped;
  }

  get(key: string): ApplicationWorker | undefined {
    return this.#workers.get(key);
  }

  /** How many have a pass waiting or running. */
  get busy(): number {
    return [...this.#workers.values()].filter(({ busy }) => busy).length;
  }

  /** Starts, updates or stops one Application's worker. A new one takes no answer of Git's from before `notBefore`. */
  review(key: string, notBefore = Date.now()): void {
    if (this.#isStopped) return;
    const { applications, events, waiting } = this.#services;
    const [application, fence, worker] = [applications.get(key), this.#leadership.fenceOf(key), this.get(key)];
    const wanted = fence && application && !this.#isSkipped(application) ? application : undefined;
    if (worker && wanted && worker.record.uid === wanted.metadata.uid && worker.services.fence === fence)
      worker.update(wanted);
    else {
      worker?.stop({ isGone: worker.record.uid !== application?.metadata.uid });
      this.#workers.delete(key);
      if (worker) events.emit({ type: "released", key });
      const since = Math.max(notBefore, this.#reviewedAt);
      if (fence && wanted)
        this.#workers.set(key, new ApplicationWorker({ ...this.#services, fence }, key, wanted, since));
    }
    for (const other of waiting) if (other !== worker) other.onPeerChange(key);
  }

  async reviewAll(notBefore: number): Promise<void> {
    this.#reviewedAt = Math.max(this.#reviewedAt, notBefore);
    await this.#forEach((key) => this.review(key, notBefore));
    const missing = await this.#ledAmong((application) => !this.get(applicationKey(application)));
    await startOneByOne(missing, (key) => this.review(key, notBefore));
  }

  restart(key: string): void {
    this.#drop(key);
    this.review(key);
  }

  /** Has an application ask Git, also if its worker has yet to start. */
  refresh(key: string, notBefore: number): void {
    const worker = this.get(key);
    if (worker) worker.invalidate({ kind: "git", notBefore });
    else this.review(key, notBefore);
  }

  /** Has the selected applications ask Git, of those that this replica leads. */
  async refreshAll(selects: (application: Application) => boolean): Promise<void> {
    const now = Date.now();
    await startOneByOne(await this.#ledAmong(selects), (key) => this.refresh(key, now));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#forEach((key) => this.#drop(key));
  }

  async #ledAmong(selects: (application: Application) => boolean): Promise<string[]> {
    const isWanted = (each: Application): boolean => !!this.#leadership.fenceOf(applicationKey(each)) && selects(each);
    return (await filterInSlices(this.#services.applications.all(), isWanted)).map(applicationKey);
  }

  #drop(key: string): void {
    this.get(key)?.stop();
    this.#workers.delete(key);
  }

  /** Those with a sync or a deletion come at once, and the others in slices. */
  async #forEach(visit: (key: string) => void): Promise<void> {
    const [running, idle]: [string[], string[]] = [[], []];
    for (const [key, { state }] of this.#workers) (state.running ? running : idle).push(key);
    for (const key of running) visit(key);
    await mapInSlices(idle, visit);
  }
}
