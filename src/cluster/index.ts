// The Kubernetes client: requests, discovery, schemas and watches, over credentials/ and transport/.
// Objects stay plain JSON. It must know nothing of Applications, and repeat no write that may have happened.
export { Cluster } from "./cluster.ts";
export type { PatchType, WriteOptions } from "./cluster.ts";
export type { Connection, ExecConsent, ExecPlugin } from "./connection.ts";
export type { Discovery } from "./discovery.ts";
export { retryOnConflict } from "./conflicts.ts";
export { ApiError, isStatus, NoClusterError, UnreachableError, unlessStatus } from "./errors.ts";
export { Informer } from "./informer.ts";
export { loadKubeconfig } from "./credentials/kubeconfig.ts";
export { ObjectStore, storeKey } from "./object-store.ts";
export type { ClusterOptions, Fence, RequestInfo } from "./transport/requester.ts";
export { isNewer, type ObjectRef, type ResourceType } from "./resource.ts";
export { type Freshness, refreshed } from "./refreshed.ts";
