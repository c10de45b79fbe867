/** The annotations that Tercet reads or writes. */
export const ANNOTATION = {
  lastApplied: "kubectl.kubernetes.io/last-applied-configuration",
  trackingId: "argocd.argoproj.io/tracking-id",
  installationId: "argocd.argoproj.io/installation-id",
  syncOptions: "argocd.argoproj.io/sync-options",
  compareOptions: "argocd.argoproj.io/compare-options",
  syncWave: "argocd.argoproj.io/sync-wave",
  hook: "argocd.argoproj.io/hook",
  hookDeletePolicy: "argocd.argoproj.io/hook-delete-policy",
  ignoreHealth: "argocd.argoproj.io/ignore-healthcheck",
  refresh: "argocd.argoproj.io/refresh",
  refreshTimestamp: "argocd.argoproj.io/refresh-timestamp",
  setRefresh: "argocd.argoproj.io/application-set-refresh",
  skipReconcile: "argocd.argoproj.io/skip-reconcile",
  deletionApproved: "argocd.argoproj.io/deletion-approved",
  migrationManager: "argocd.argoproj.io/client-side-apply-migration-manager",
  notified: "notified.notifications.argoproj.io",
  state: "tercet.dev/state",
  freeze: "tercet.dev/freeze",
  attempt: "tercet.dev/attempt",
  appliedReplicas: "tercet.dev/applied-replicas",
  generated: "tercet.dev/generated",
  masked: "tercet.dev/masked",
  helmValuesFrom: "tercet.dev/helm-values-from",
  helmLookup: "tercet.dev/helm-lookup",
  handEdits: "tercet.dev/hand-edits",
  dependsOn: "tercet.dev/depends-on",
  pruneLimit: "tercet.dev/prune-limit",
  rollbackOnFailure: "tercet.dev/rollback-on-failure",
  syncTimeout: "tercet.dev/sync-timeout",
} as const;

export const FINALIZER = {
  hook: "argocd.argoproj.io/hook-finalizer",
  resources: "resources-finalizer.argocd.argoproj.io",
  preDelete: "pre-delete-finalizer.argocd.argoproj.io",
  postDelete: "post-delete-finalizer.argocd.argoproj.io",
} as const;

/** Argo CD's own manager name, so that objects pass between the two controllers unchanged. */
export const FIELD_MANAGER = "argocd-controller";

/** Marks the Secrets that register a repository or a cluster. */
export const SECRET_TYPE_LABEL = "argocd.argoproj.io/secret-type";

/** Selects the Secrets that hold keys for SOPS. */
export const SOPS_KEYS_SELECTOR = "tercet.dev/secret-type=sops";

/** Where notifications are set up. `annotations` begins those that subscribe. */
export const NOTIFICATIONS = {
  configMap: "argocd-notifications-cm",
  secret: "argocd-notifications-secret",
  annotations: "notifications.argoproj.io/",
} as const;

export const IN_CLUSTER = { server: "https://kubernetes.default.svc", name: "in-cluster" } as const;

export const isNamespaceName = (text: string): boolean => /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/.test(text);

/** Among the sync options of one operation: renew the values that charts make up. */
export const REGENERATE = "Regenerate=true";

/** Such a sync needs a new render, since the cached one may be what the cluster has. */
export const regenerates = (syncOptions: readonly string[] = []): boolean => syncOptions.includes(REGENERATE);
