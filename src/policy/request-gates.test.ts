import { expect, test } from "vitest";
import { checkSyncRequest } from "./request-gates.ts";

const source = { repoURL: "https://example.invalid/shop", targetRevision: "main" };
const app = (syncPolicy = {}, more = {}) => ({
  metadata: { name: "shop" },
  spec: { source, destination: {}, syncPolicy },
  ...more,
});
const automated = app({ automated: {} });

test.each([
  [app({}, { operation: {} }), {}, "another operation is already in progress"],
  [app({}, { metadata: { name: "shop", deletionTimestamp: "now" } }), {}, "being deleted"],
  [automated, { revision: "topic" }, "topic is not the target revision"],
  [automated, { revisions: ["topic"] }, "topic is not the target revision"],
  [automated, { manifests: ["{}"] }, "local manifests"],
])("a sync is refused (%#)", (application, sync, message) => {
  expect(() => checkSyncRequest({ application, operation: { sync }, via: "server", now: 0 })).toThrow(message);
});

test.each([
  [automated, {}],
  [automated, { revision: "main" }],
  [automated, { revision: "topic", dryRun: true }],
  [app({ automated: { enabled: false } }), { revision: "topic" }],
])("a sync is allowed (%#)", (application, sync) => {
  expect(() => checkSyncRequest({ application, operation: { sync }, via: "server", now: 0 })).not.toThrow();
});

const syncWindows = [{ kind: "deny", schedule: "* * * * *", duration: "1h", applications: ["*"] }];
const closed = { project: { name: "default", spec: { syncWindows } } };
const needy = {
  application: app(
    {},
    { metadata: { name: "shop", namespace: "argocd", annotations: { "tercet.dev/depends-on": "db" } } },
  ),
  find: () => undefined,
};

test.each([
  ["process", closed, {}, "denied"],
  ["process", closed, { dryRun: true }, undefined],
  ["kubeconfig", closed, {}, "denied"],
  ["kubeconfig", closed, { dryRun: true }, undefined],
  ["server", closed, { dryRun: true }, "denied"],
  ["process", needy, {}, "state"],
  ["process", needy, { dryRun: true }, undefined],
  ["server", needy, {}, undefined],
  ["process", { application: automated }, { revision: "topic" }, undefined],
  ["server", { forbidsReplace: true }, { syncOptions: ["Replace=true"] }, "state"],
  ["server", {}, { syncOptions: ["Replace=true"] }, undefined],
])("the gates that bind depend on where the sync runs (%s, %#)", (via, more, sync, reason) => {
  const check = () =>
    checkSyncRequest({ application: app(), operation: { sync }, via, now: Date.UTC(2026, 0), ...more });
  if (reason) expect(check).toThrow(expect.objectContaining({ reason }));
  else expect(check).not.toThrow();
});
