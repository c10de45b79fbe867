import type { HealthStatus } from "../model/index.ts";

/** As Argo CD writes a reference: empty fields are left out. */
export interface ResourceRef {
  readonly group?: string;
  readonly version?: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  readonly uid?: string;
}

export interface ResourceNode extends ResourceRef {
  readonly parentRefs?: readonly ResourceRef[];
  readonly health?: { readonly status: HealthStatus; readonly message?: string };
  readonly images?: readonly string[];
  readonly info?: readonly { readonly name: string; readonly value: string }[];
  readonly networkingInfo?: {
    readonly labels?: Readonly<Record<string, string>>;
    readonly targetLabels?: Readonly<Record<string, string>>;
    readonly targetRefs?: readonly ResourceRef[];
    readonly externalURLs?: readonly string[];
    readonly ingress?: readonly { readonly ip?: string; readonly hostname?: string }[];
  };
  readonly resourceVersion?: string;
  readonly createdAt?: string;
}

/** `GET /api/v1/applications/{name}/resource-tree`. */
export interface ResourceTree {
  readonly nodes: readonly ResourceNode[];
  readonly orphanedNodes?: readonly ResourceNode[];
}

/** An item of `GET /api/v1/applications/{name}/managed-resources`. The states are JSON text, `"null"` for none. */
export interface ManagedResource extends ResourceRef {
  readonly hook?: boolean;
  readonly modified?: boolean;
  readonly resourceVersion?: string;
  readonly targetState: string;
  readonly liveState: string;
  readonly normalizedLiveState: string;
  readonly predictedLiveState: string;
}

/** A line of `GET /api/v1/applications/{name}/logs`, inside `result`. */
export interface LogEntry {
  readonly content: string;
  readonly timeStamp?: string;
  readonly timeStampStr?: string;
  readonly podName?: string;
  readonly last?: boolean;
}
