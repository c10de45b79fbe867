import { type Application, applicationKey, messageOf } from "../../model/index.ts";
import { type RecordChanges, recordOf, type SentRecord, withRecord } from "../../notify/index.ts";
import type { Services } from "../services.ts";

/** One Application's record of what was sent. A change counts at once, even while it cannot be written. */
export class Sent {
  /** The keys of the conditions that hold. */
  inUse: ReadonlySet<string> = new Set();
  readonly #services: Services;
  readonly #latest: () => Application;
  readonly #signal: AbortSignal;
  readonly #unwritten = new Map<string, number | undefined>();
  #isWriting = false;

  constructor(services: Services, latest: () => Application, signal: AbortSignal) {
    this.#services = services;
    this.#latest = latest;
    this.#signal = signal;
  }

  get record(): SentRecord {
    return recordOf(this.#latest(), this.#unwritten);
  }

  /** It also tries again what could not be written before. */
  change(changes: RecordChanges): void {
    for (const [key, at] of changes) this.#unwritten.set(key, at);
    if (!this.#isWriting && this.#unwritten.size > 0) void this.#write();
  }

  async #write(): Promise<void> {
    const { applications, fence, log } = this.#services;
    const application = this.#latest();
    this.#isWriting = true;
    try {
      while (this.#unwritten.size > 0) {
        const changes = new Map(this.#unwritten);
        const change = (current: Application): Application => withRecord(current, changes, this.inUse);
        if (
          !(await applications.update(
            applicationKey(application),
            application.metadata.uid,
            change,
            this.#signal,
            fence,
          ))
        )
          return;
        for (const [key, at] of changes) if (this.#unwritten.get(key) === at) this.#unwritten.delete(key);
      }
    } catch (error) {
      const message = `What was sent cannot be recorded: ${messageOf(error)}`;
      if (!this.#signal.aborted) log.warn({ application: application.metadata.name }, message);
    } finally {
      this.#isWriting = false;
    }
  }
}
