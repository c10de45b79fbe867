import { expect, test } from "vitest";
import { ANNOTATION } from "./names.ts";
import { readSettings } from "../settings/settings.ts";
import { isDependent, track, trackedBy, trackingOf } from "./tracking.ts";

const by = (method, more = {}) => trackingOf(readSettings({ "application.resourceTrackingMethod": method, ...more }));
const service = { apiVersion: "v1", kind: "Service", metadata: { name: "web", namespace: "prod" } };
const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "system:web" } };
const changed = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });

test.each([
  [service, "shop:/Service:prod/web"],
  [role, "shop:rbac.authorization.k8s.io/ClusterRole:home/system:web"],
])("ids are Argo CD's, and are read back", (object, id) => {
  const tracked = track(object, "shop", "home", by(""));
  expect(tracked.metadata.annotations).toEqual({ [ANNOTATION.trackingId]: id });
  expect(trackedBy(tracked, by(""))).toBe("shop");
});

test.each([{ name: "copy" }, { namespace: "other" }])("an id that was copied to %j counts for nothing", (metadata) => {
  expect(trackedBy(changed(track(service, "shop", "", by("")), metadata), by(""))).toBeUndefined();
});

test.each([
  ["migrate-1a2b3c4-presync-1767225600", { [ANNOTATION.hook]: "PreSync" }, "shop"],
  ["migrate--predelete-1767225600", { "helm.sh/hook": "pre-delete" }, "shop"],
  ["migrate-x7k2p", { [ANNOTATION.hook]: "PreSync" }, undefined],
  ["migrate-1a2b3c4-presync-1767225600", {}, undefined],
])("an id without a name counts only on a hook that a sync has named: %s %j", (name, annotations, owner) => {
  const hook = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { generateName: "migrate-", namespace: "prod", annotations },
  };
  expect(trackedBy(changed(track(hook, "shop", "", by("")), { name }), by(""))).toBe(owner);
});

test("a CRD gets no mark", () => {
  const crd = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata: { name: "a" } };
  expect(track(crd, "shop", "home", by("annotation+label"))).toEqual(crd);
});

test("a label that is cut ends in a letter or digit", () => {
  const { labels } = track(service, `${"a".repeat(62)}-b`, "", by("annotation+label")).metadata;
  expect(Object.values(labels)).toEqual(["a".repeat(62)]);
});

test("an object without the installation's id is not ours", () => {
  expect(trackedBy(track(service, "shop", "", by("")), by("", { installationID: "blue" }))).toBeUndefined();
});

test("owned objects are dependent, and under label tracking so are those that we never wrote", () => {
  expect(isDependent(changed(service, { ownerReferences: [{}] }), by(""))).toBe(true);
  expect(isDependent(service, by("label"))).toBe(true);
  expect(isDependent(changed(service, { managedFields: [{ manager: "argocd-controller" }] }), by("label"))).toBe(false);
});

test("a misspelt method is an error", () => {
  expect(() => by("lable")).toThrow('Did you mean "label"?');
});
