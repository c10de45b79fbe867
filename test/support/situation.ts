// Values for tests of the policy: an automated Application, and the summary of a comparison that finds it in sync.
import { withState } from "../../src/model/index.ts";

export const source = { repoURL: "https://git.example.invalid/shop", path: "." };

export const automatedApplication = (automated: object | undefined, state = {}, more: object = {}) =>
  withState(
    {
      metadata: { name: "shop", namespace: "argocd" },
      spec: {
        project: "default",
        source,
        destination: { name: "in-cluster", namespace: "shop" },
        syncPolicy: { automated },
      },
      ...more,
    },
    state,
  );

export const summaryWith = (found: object = {}) => ({
  revisions: ["abc"],
  sourceTypes: ["Directory"],
  fingerprint: "now",
  status: "Synced",
  health: { status: "Healthy" },
  overview: {},
  inventory: {},
  resources: [],
  conditions: [],
  pending: [],
  heldPrunes: [],
  claims: [],
  emptySources: [],
  deleteHooks: [],
  ...found,
});

export const pending = (name: string, more: object = {}) => ({
  key: { group: "", kind: "ConfigMap", namespace: "shop", name },
  prune: false,
  drifted: [],
  ...more,
});
