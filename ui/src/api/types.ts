import type { Application } from "../../../src/api/index.ts";

export type * from "../../../src/api/index.ts";

type Status = NonNullable<Application["status"]>;

export type Source = NonNullable<Application["spec"]["source"]>;
export type ResourceStatus = NonNullable<Status["resources"]>[number];
export type HistoryEntry = NonNullable<Status["history"]>[number];
export type OperationPhase = NonNullable<Status["operationState"]>["phase"];

/** An application as the UI's addresses name it. */
export interface AppId {
  readonly namespace: string;
  readonly name: string;
}

export interface KubeEvent {
  readonly metadata: { readonly uid: string; readonly creationTimestamp?: string };
  readonly type?: string;
  readonly reason?: string;
  readonly message?: string;
  readonly count?: number;
  readonly lastTimestamp?: string | null;
  readonly eventTime?: string | null;
  readonly series?: { readonly count?: number; readonly lastObservedTime?: string };
}
