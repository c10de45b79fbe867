import type { ApplicationChange } from "../../api/index.ts";
import { type Application, applicationKey, jsonEqual } from "../../model/index.ts";
import type { Backend } from "../backend.ts";

export interface Watching<T> {
  /** Asked again for each change, so that a right that has been taken away ends the news. */
  readonly isVisible: (application: Application) => boolean;
  readonly show: (application: Application) => T;
  /** Whether the client already has this application as it is now. */
  readonly isKnown: (application: Application) => boolean;
  readonly namespace?: string;
  readonly signal: AbortSignal;
}

export interface Change<T> {
  readonly type: ApplicationChange["type"];
  readonly application: T;
}

/**
 * The changes to what a caller sees. One that leaves the view counts as deleted. A slow reader gets only the latest
 * version of each application, so the backlog never outgrows the list.
 */
export async function changesOf<T>(backend: Backend, watching: Watching<T>): Promise<AsyncIterable<Change<T>>> {
  const { isVisible, show, isKnown, namespace, signal } = watching;
  const pending = new Map<string, Application | undefined>();
  const sent = new Map<string, T>();
  let wake = (): void => {};
  signal.addEventListener("abort", () => wake());
  const note = (key: string, application: Application | undefined): void => {
    pending.set(key, application);
    wake();
  };
  await backend.subscribe(note, signal, namespace);
  for (const application of (await backend.applications(namespace)).filter(isVisible)) {
    const key = applicationKey(application);
    if (isKnown(application)) sent.set(key, show(application));
    else if (!pending.has(key)) pending.set(key, application);
  }

  function changeFor(key: string, latest: Application | undefined): Change<T> | undefined {
    const before = sent.get(key);
    if (!latest || !isVisible(latest))
      return sent.delete(key) ? { type: "DELETED", application: before as T } : undefined;
    const application = show(latest);
    sent.set(key, application);
    return jsonEqual(before, application) ? undefined : { type: before ? "MODIFIED" : "ADDED", application };
  }

  return (async function* () {
    while (!signal.aborted) {
      const [next] = pending;
      if (!next) await new Promise<void>((resolve) => (wake = resolve));
      const change = next && pending.delete(next[0]) && changeFor(...next);
      if (change) yield change;
    }
  })();
}
