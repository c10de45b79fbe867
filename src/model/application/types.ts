import type * as z from "zod";
import type { applicationSchema } from "./schema.ts";

type Item<List extends readonly unknown[] | undefined> = NonNullable<List>[number];

export type Application = z.infer<typeof applicationSchema>;

export type ApplicationSpec = Application["spec"];
export type ApplicationSource = NonNullable<ApplicationSpec["source"]>;
export type Destination = ApplicationSpec["destination"];
export type SyncPolicy = NonNullable<ApplicationSpec["syncPolicy"]>;
export type RetryStrategy = NonNullable<SyncPolicy["retry"]>;
export type IgnoreDifference = Item<ApplicationSpec["ignoreDifferences"]>;

export type Operation = NonNullable<Application["operation"]>;
export type SyncOperation = NonNullable<Operation["sync"]>;

export type ApplicationStatus = NonNullable<Application["status"]>;
export type OperationState = NonNullable<ApplicationStatus["operationState"]>;
export type OperationPhase = OperationState["phase"];
export type SyncResult = NonNullable<OperationState["syncResult"]>;
export type ResourceResult = Item<SyncResult["resources"]>;
export type ResourceStatus = Item<ApplicationStatus["resources"]>;
export type Condition = Item<ApplicationStatus["conditions"]>;
export type HistoryEntry = Item<ApplicationStatus["history"]>;
