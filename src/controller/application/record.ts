import { isNewer } from "../../cluster/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  attempt,
  digestOf,
  jsonEqual,
  objectsAt,
  type Settings,
  stateOf,
  type Warning,
  withEdits,
  withSeen,
} from "../../model/index.ts";
import type { Services } from "../services.ts";

const PRESERVED = "applicationsetcontroller.global.preserved.annotations";
const STRIPPED: Warning = {
  type: "ApplicationSetWarning",
  message: `The ApplicationSet controller removes the annotation ${ANNOTATION.state}, so a restart of Tercet would forget a held rollback and the results of delete hooks. Add ${ANNOTATION.state} to ${PRESERVED} in argocd-cmd-params-cm, and restart that controller.`,
};

function withStateText(application: Application, text: string | undefined): Application {
  const { [ANNOTATION.state]: _, ...others } = application.metadata.annotations ?? {};
  const all = text === undefined ? others : { ...others, [ANNOTATION.state]: text };
  const annotations = Object.keys(all).length > 0 ? all : undefined;
  return { ...application, metadata: { ...application.metadata, annotations } };
}

/**
 * One Application object, whose writes go out one after another. Argo CD's ApplicationSet controller removes every annotation
 * that its template lacks. So that the two never fight, this holds on to the state of a generated Application, and writes
 * it back only once it has changed.
 */
export class ApplicationRecord {
  readonly key: string;
  readonly uid: string | undefined;
  readonly #services: Services;
  readonly #signal: AbortSignal;
  /** Settles with the last write. A queue from p-limit would take a kilobyte for each application. */
  #writes: Promise<void> | undefined;
  #stateText: string | undefined;
  /** The latest version that had the state. */
  #stateVersion = "";
  #wasStripped = false;
  /** What edits are told from, until the state holds that. */
  #firstSeen: string | undefined;

  constructor(services: Services, key: string, uid: string | undefined, signal: AbortSignal) {
    this.key = key;
    this.uid = uid;
    this.#services = services;
    this.#signal = signal;
  }

  get current(): Application | undefined {
    const application = this.#services.applications.get(this.key);
    return application && application.metadata.uid === this.uid ? this.#restored(application) : undefined;
  }

  /** Another replica's last progress may not have come through the watch yet, and older progress would repeat hooks. */
  async latest(): Promise<Application | undefined> {
    return (await this.#services.applications.reread(this.key)) ? this.current : undefined;
  }

  update(change: (current: Application) => Application): Promise<Application | undefined> {
    const { applications, fence } = this.#services;
    const toStore = (stored: Application): Application => {
      const current = this.#restored(stored);
      const changed = this.#withEdits(current, change);
      const isSame = annotationOf(changed, ANNOTATION.state) === annotationOf(current, ANNOTATION.state);
      return current !== stored && isSame ? withStateText(changed, undefined) : changed;
    };
    const write = Promise.resolve(this.#writes).then(async () => {
      const written = await applications.update(this.key, this.uid, toStore, this.#signal, fence);
      return written && this.#restored(written);
    });
    this.#writes = Promise.allSettled([write]).then(() => {});
    return write;
  }

  warningsUnder({ data }: Settings): readonly Warning[] {
    return this.#wasStripped && !data[PRESERVED]?.includes(ANNOTATION.state) ? [STRIPPED] : [];
  }

  /** An edit is noted before what follows from it. Only to begin noting them is worth no write. */
  #withEdits(current: Application, change: (current: Application) => Application): Application {
    const { applications, clock, readOnly } = this.#services;
    const state = readOnly ? undefined : attempt(() => stateOf(current));
    if (!state) return change(current);
    const seen = state.activity?.seen ?? (this.#firstSeen ??= digestOf(current));
    const changed = change(withEdits(current, seen, { via: applications.editorOf(current) }, clock.now()));
    return state.activity?.seen === undefined && !jsonEqual(changed, current) ? withSeen(changed) : changed;
  }

  #restored(stored: Application): Application {
    if (!objectsAt(stored, "metadata", "ownerReferences").some(({ kind }) => kind === "ApplicationSet")) return stored;
    const text = annotationOf(stored, ANNOTATION.state);
    const { resourceVersion = "" } = stored.metadata;
    // A late answer may show a version from before the state was written.
    const isLater = isNewer(resourceVersion, this.#stateVersion);
    if (text !== undefined && isLater) [this.#stateText, this.#stateVersion] = [text, resourceVersion];
    if (text !== undefined || this.#stateText === undefined) return stored;
    this.#wasStripped ||= isLater;
    return withStateText(stored, this.#stateText);
  }
}
