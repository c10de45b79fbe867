import type { Application, ApplicationSet, ObjectKey, OperationState } from "../model/index.ts";
import type { Verdict } from "../notify/index.ts";
import type { GitRequest } from "../source/index.ts";

/** What a set has done to one Application. One that is released stays, without that owner. */
export interface SetWrite {
  readonly verb: "created" | "updated" | "Deleted" | "released";
  readonly name: string;
}

/** What happens in the controller. Kubernetes events, metrics and the UI's streams all follow this. */
export type ControllerEvent =
  /** Any change to an Application, whoever leads it. There is no application after a deletion. */
  | { readonly type: "changed"; readonly key: string; readonly application: Application | undefined }
  | { readonly type: "statusStored"; readonly before: Application; readonly application: Application }
  | {
      readonly type: "syncStarted";
      readonly application: Application;
      readonly state: OperationState;
      readonly resumed: boolean;
    }
  | {
      readonly type: "syncEnded";
      readonly application: Application;
      readonly state: OperationState;
      /** A freeze has put it off. Its phase is Failed, since Argo CD's format has no other. */
      readonly byFreeze?: boolean;
    }
  | {
      readonly type: "deleted";
      readonly application: Application;
      readonly objects: "deleted" | "left" | "unregistered";
      readonly deleted?: readonly ObjectKey[];
    }
  /** Of objects that are about to be deleted. */
  | { readonly type: "copiesSaved" }
  | { readonly type: "copiesUnsaved"; readonly application: Application; readonly message: string }
  /** `server` is the destination's address as Applications write it. */
  | { readonly type: "passEnded"; readonly application: Application; readonly server: string; readonly ms: number }
  /** The application is gone, or another replica leads it. */
  | { readonly type: "released"; readonly key: string }
  | {
      readonly type: "setPassEnded";
      readonly set: ApplicationSet;
      readonly writes: readonly SetWrite[];
      readonly ms: number;
    }
  | { readonly type: "setStatusStored"; readonly before: ApplicationSet; readonly set: ApplicationSet }
  | { readonly type: "setReleased"; readonly key: string }
  | { readonly type: "triggersEvaluated"; readonly verdicts: readonly Verdict[] }
  /** One attempt to deliver a notification. */
  | { readonly type: "notified"; readonly verdict: Verdict; readonly succeeded: boolean }
  | { readonly type: "renderStarted" | "renderEnded"; readonly repoURLs: readonly string[] }
  | { readonly type: "gitRequest"; readonly request: GitRequest };

/** It is called at once, so it must neither throw nor take long. */
export type ControllerListener = (event: ControllerEvent) => void;

export class EventStream {
  readonly #listeners = new Set<ControllerListener>();

  subscribe(listener: ControllerListener, signal?: AbortSignal): void {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  emit(event: ControllerEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
