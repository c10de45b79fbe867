import type { ApplicationChange } from "../../api/index.ts";
import { type Application, applicationKey, jsonEqual } from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";

type Watched = Pick<Application, "metadata">;

/** Where the objects and their changes come from. A backend is one, for Applications. */
export interface Feed<Item> {
  subscribe(
    listener: (key: string, item: Item | undefined) => void,
    signal: AbortSignal,
    wanted?: string,
  ): Promise<void>;
  applications(wanted?: string): Promise<readonly Item[]>;
}

export interface Watching<T, Item> {
  /** Asked again for each change, so that a right that has been taken away ends the news. */
  readonly isVisible: (application: Item) => boolean;
  readonly show: (application: Item) => T;
  /** Whether the client already has this application as it is now. */
  readonly isKnown: (application: Item) => boolean;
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
export async function changesOf<T, Item extends Watched>(
  backend: Feed<Item>,
  watching: Watching<T, Item>,
): Promise<AsyncIterable<Change<T>>> {
  const { isVisible, show, isKnown, namespace, signal } = watching;
  const pending = new Map<string, Item | undefined>();
  const sent = new Map<string, T>();
  let wake = (): void => {};
  signal.addEventListener("abort", () => wake());
  const note = (key: string, application: Item | undefined): void => {
    pending.set(key, application);
    wake();
  };
  await backend.subscribe(note, signal, namespace);
  const pause = timeSlices();
  for (const application of await backend.applications(namespace)) {
    await pause();
    if (!isVisible(application)) continue;
    const key = applicationKey(application);
    if (isKnown(application)) sent.set(key, show(application));
    else if (!pending.has(key)) pending.set(key, application);
  }

  function changeFor(key: string, latest: Item | undefined): Change<T> | undefined {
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
      if (pending.size > 0) await pause();
    }
  })();
}
