import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ANNOTATION, applyMergePatch, jsonEqual, schemaOfCrd } from "../model/index.ts";
import {
  creationBody,
  differs,
  fieldReport,
  furtherConcessions,
  requestOf,
  maskFor,
  patchOf,
  predict,
  prepare,
} from "./index.ts";

const text = { type: "string" };
const struct = (properties) => ({ type: "object", properties });
const spec = struct({
  size: { type: "integer" },
  labels: { type: "object", additionalProperties: text },
  args: { type: "array", items: text },
  tags: { type: "array", items: text, "x-kubernetes-list-type": "set" },
  probe: struct({ http: text, tcp: text, period: text }),
  claims: { type: "array", items: struct({ size: text, created: text }) },
  env: {
    type: "array",
    items: struct({ name: text, value: text }),
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["name"],
  },
});
const crd = { spec: { versions: [{ name: "v1", schema: { openAPIV3Schema: struct({ spec }) } }] } };
const schema = schemaOfCrd(crd, "v1");

const thing = (spec) => ({ apiVersion: "example.com/v1", kind: "Thing", metadata: { name: "a" }, spec });
const subject = (spec) => ({ desired: thing(spec), schema });
const created = (spec) => creationBody(subject(spec), "client");
const synced = (spec, live, ignored?) =>
  applyMergePatch(live, patchOf(predict(subject(spec), live, ignored), { record: true }));

/** The object after a controller has changed it, and owns `fields` of its spec. */
function editedBy(live, spec, fields) {
  const managedFields = [{ manager: "operator", operation: "Update", fieldsV1: { "f:spec": fields } }];
  return { ...live, metadata: { ...live.metadata, managedFields }, spec: { ...live.spec, ...spec } };
}

describe("for any two commits", () => {
  const word = fc.constantFrom("a", "b", "c");
  const filled = { minLength: 1, maxLength: 4 };
  const specs = fc
    .record(
      {
        size: fc.nat(2),
        labels: fc.dictionary(fc.constantFrom("a", "b", "constructor"), word, { minKeys: 1 }),
        args: fc.array(word, filled),
        tags: fc.uniqueArray(word, { minLength: 1 }),
        probe: fc.record({ http: word, period: word }, { requiredKeys: ["http"] }),
        env: fc.array(fc.record({ name: word, value: word }, { requiredKeys: ["name"] }), filled),
      },
      { requiredKeys: [] },
    )
    .map((value) => JSON.parse(JSON.stringify(value)));
  const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 300 });

  test("what Git dropped goes, so the object is what the second would have created", () =>
    holds(specs, specs, (first, second) => {
      expect(synced(second, created(first))).toEqual(created(second));
    }));

  test("there is a difference exactly when a sync changes the content, and a second sync changes nothing", () =>
    holds(specs, specs, specs, (first, edit, second) => {
      const live = { ...created(first), spec: edit };
      const after = synced(second, live);
      expect(predict(subject(second), live).decisions.some(differs)).toBe(!jsonEqual(after.spec, edit));
      const again = predict(subject(second), after);
      expect(again.decisions.filter(differs)).toEqual([]);
      expect([again.recordCurrent, patchOf(again, { record: true })]).toEqual([true, {}]);
    }));

  test("a controller's fields survive", () =>
    holds(specs, specs, (first, second) => {
      const theirs = {
        labels: { ...first.labels, z: "z" },
        tags: ["z", ...(first.tags ?? [])],
        probe: { ...first.probe, tcp: "z" },
        env: [...(first.env ?? []), { name: "z" }],
      };
      const live = editedBy(created(first), theirs, {
        "f:labels": { "f:z": {} },
        "f:tags": { 'v:"z"': {} },
        "f:probe": { "f:tcp": {} },
        "f:env": { 'k:{"name":"z"}': { ".": {}, "f:name": {} } },
      });
      const { labels, tags, probe, env } = synced(second, live).spec;
      expect([labels, probe]).toEqual([
        { ...second.labels, z: "z" },
        { ...second.probe, tcp: "z" },
      ]);
      expect(tags).toEqual(["z", ...(second.tags ?? [])]);
      expect(env.filter(({ name }) => name !== "z")).toEqual(second.env ?? []);
      expect(env).toContainEqual({ name: "z" });
    }));

  test("an ignored field keeps its live value", () =>
    holds(specs, specs, (first, second) => {
      const ignored = { paths: [{ path: ["spec", "labels", "a"], side: "either", rule: "rule" }], managers: new Map() };
      expect(synced(second, created(first), ignored).spec.labels?.a).toBe(first.labels?.a);
    }));
});

test("a drifted list item is reported by name, with its writer and the entry that would ignore it", () => {
  const env = (value) => [{ name: "HEAP", value }];
  const live = editedBy(
    created({ env: env("1") }),
    { env: env("2") },
    { "f:env": { 'k:{"name":"HEAP"}': { "f:value": {} } } },
  );
  const key = { group: "example.com", kind: "Thing", namespace: "", name: "a" };
  const [decision] = predict(subject({ env: env("1") }), live).decisions;
  expect(fieldReport(key, decision, maskFor([], {}))).toMatchObject({
    path: "/spec/env/0/value",
    label: "spec.env[HEAP].value",
    reason: "drifted",
    manager: "operator",
    ignoreEntry: { jqPathExpressions: ['.spec.env[] | select(.name == "HEAP") | .value'] },
  });
});

test("another manager's field gives way to an objection, but never to an immutable field", () => {
  const live = editedBy(created({}), { probe: { tcp: "a" } }, { "f:probe": { "f:tcp": {} } });
  const prediction = predict(subject({ probe: { http: "a" } }), live);
  const after = (message) => furtherConcessions(prediction, [{ field: "spec.probe.http", message }]);
  expect(after("may not specify more than 1 handler type")?.evicted).toEqual(["spec.probe.tcp"]);
  expect(after("field is immutable")).toBeUndefined();
});

// Up to Kubernetes 1.33, each of a StatefulSet's claim templates has "creationTimestamp: null".
test("a null that the server prints for an unset field is no difference", () => {
  const wanted = { ...subject({ claims: [{ size: "1Gi" }] }), serverSide: true };
  const live = thing({ claims: [{ size: "1Gi", created: null }] });
  const fieldsV1 = { "f:spec": { "f:claims": {} } };
  live.metadata.managedFields = [{ manager: "argocd-controller", operation: "Apply", fieldsV1 }];
  expect(predict(wanted, live).decisions.filter(differs)).toEqual([]);
});

test("a guarded patch tests the uid and each value that it replaces", () => {
  const live = { ...thing({ size: 1, args: ["a"] }), metadata: { uid: "u" } };
  const prediction = predict({ desired: thing({ args: ["a"], tags: ["t"] }), schema, replace: true }, live);
  expect(requestOf(prediction, { record: false, guard: "values" }).body).toEqual([
    { op: "test", path: "/metadata/uid", value: "u" },
    { op: "test", path: "/spec/size", value: 1 },
    { op: "remove", path: "/spec/size" },
    { op: "add", path: "/spec/tags", value: ["t"] },
  ]);
});

test("an exported manifest loses its status, its bookkeeping and its unknown fields", () => {
  const metadata = { name: "a", uid: "u", resourceVersion: "1", annotations: { [ANNOTATION.lastApplied]: "{}" } };
  expect(prepare({ ...thing({ size: 1, tagz: [] }), metadata, status: {} }, schema)).toEqual({
    object: thing({ size: 1 }),
    unknown: [{ path: ["spec", "tagz"], hint: ' Did you mean "tags"?' }],
  });
});
