import { expect, test } from "vitest";
import { deleteProtection, pruneProtection } from "./marks.ts";

const live = (options: string, more = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { annotations: { "argocd.argoproj.io/sync-options": options, ...more } },
});

test.for([
  { own: "", application: "", prune: "none", deletion: "none" },
  { own: "Prune=false", application: "", prune: "keep", deletion: "none" },
  { own: "Delete=false", application: "", prune: "none", deletion: "keep" },
  { own: "", application: "Prune=confirm", prune: "confirm", deletion: "confirm" },
  { own: "Delete=confirm", application: "Delete=false", prune: "none", deletion: "confirm" },
  { own: "Prune=true", application: "Prune=false", prune: "none", deletion: "none" },
  { own: "Prune=true,Prune=false", application: "", prune: "keep", deletion: "none" },
  { own: "Prune=flase", application: "", prune: "keep", deletion: "none" },
  { own: "Prune=true", application: "prune=false", prune: "keep", deletion: "none" },
  { own: "delete=false", application: "", prune: "none", deletion: "keep" },
])("$own under $application: prune $prune, deletion $deletion", ({ own, application, prune, deletion }) => {
  expect(pruneProtection(live(own), [application]).kind).toBe(prune);
  expect(deleteProtection(live(own), [application]).kind).toBe(deletion);
});

test("Helm's keep policy outlives both a commit and the Application", () => {
  const kept = live("", { "helm.sh/resource-policy": "keep" });
  expect([deleteProtection(kept, []).kind, pruneProtection(kept, []).kind]).toEqual(["keep", "keep"]);
});

test.for([
  { "argocd.argoproj.io/sync-option": "Prune=false" },
  { "argocd.argoproj.io/syncOptions": "Prune=false" },
  { "argoproj.io/sync-options": "Prune=false" },
  { "helm.sh/resource_policy": "keep" },
])("a mark under a name that nothing reads still keeps: %j", (mark) => {
  expect(pruneProtection(live("", mark), [])).toMatchObject({ kind: "keep", cause: "mark" });
});
