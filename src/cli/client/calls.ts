import type { DoctorProgress, DoctorQuery } from "../../api/index.ts";
import {
  type ApplicationsApi,
  NotificationsApi,
  type ProjectsApi,
  type ResourcesApi,
  type SetsApi,
} from "../../service/index.ts";

type ApplicationCalls =
  | "list"
  | "get"
  | "create"
  | "updateSpec"
  | "patch"
  | "delete"
  | "deletion"
  | "sync"
  | "rollbackAndHold"
  | "freeze"
  | "unfreeze"
  | "checkEdit"
  | "paused"
  | "terminate"
  | "confirm"
  | "activity"
  | "saved"
  | "restore"
  | "why"
  | "plan"
  | "diff"
  | "manifests"
  | "managedResources";

/** The API's handlers, run in this process with a kubeconfig or called on a server. */
export interface Client {
  /** The server's or the cluster's address, for messages. */
  readonly address: string;
  readonly applications: Pick<ApplicationsApi, ApplicationCalls>;
  readonly resources: Pick<ResourcesApi, "tree" | "logs">;
  readonly sets: Omit<SetsApi, "watch" | "events" | "resourceTree">;
  readonly projects: Pick<ProjectsApi, "list" | "get" | "create" | "update" | "delete">;
  readonly notifications: Pick<NotificationsApi, "test">;
  doctor(query: DoctorQuery, signal: AbortSignal): Promise<AsyncIterable<DoctorProgress>>;
}
