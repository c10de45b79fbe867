import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../model/index.ts";
import { route } from "../rest/route.ts";
import { asRest, auditName } from "./as-rest.ts";
import { codec, methods, protocol } from "./protocol.ts";
import { withUnseen } from "./read-back.ts";
import { readRequest } from "./read.ts";

const methodOf = (name: string) => methods.find((each) => `${each.service}/${each.name}`.endsWith(name));
const roundTrip = (type: string, json) => codec.decode(type, codec.encode(type, json));
const hex = (text: string) => Buffer.from(text.replaceAll(" ", ""), "hex");

describe("messages", () => {
  test.each([
    ["Backoff", { factor: 0 }, "1000"],
    ["SyncPolicy", { automated: {} }, "0a00"],
    ["SyncPolicyAutomated", { enabled: false }, "2000"],
    ["GroupKind", { group: "", kind: "A" }, "0a00 120141"],
    ["KustomizeReplica", { name: "a", count: 0 }, "0a0161 1204 0800 1000"],
    ["KustomizeReplica", { name: "a", count: "2" }, "0a0161 1205 0801 1a0132"],
    ["KustomizeSelector", { kind: "A", name: "b" }, "0a08 0a031a0141 120162"],
    ["SyncStrategy", { hook: { force: true } }, "1204 0a020801"],
    ["ApplicationSourceHelm", { valuesObject: { a: null } }, "520c 0a0a 7b2261223a6e756c6c7d"],
    ["ApplicationSourcePluginParameter", { map: {} }, "1a00"],
    ["ApplicationSourcePluginParameter", { array: [] }, "2200"],
    ["ApplicationSourcePluginParameter", { string: "" }, "2a00"],
    ["HealthStatus", { lastTransitionTime: "1970-01-01T00:01:00Z" }, "1a04 083c 1000"],
    ["EventSeries", { lastObservedTime: "1970-01-01T00:00:01.000001Z" }, "1205 0801 10e807"],
    ["RetryStrategy", { limit: -1 }, "08 ffffffffffffffffff01"],
    ["JWTToken", { iat: 2n ** 62n }, "08 808080808080808040"],
    [
      "RepositoryCertificate",
      { serverName: "", certType: "", certSubType: "", certData: "AAE=", certInfo: "" },
      "0a00 1200 1a00 22020001 2a00",
    ],
  ])("%s %o", (type, json, bytes) => {
    expect(Buffer.from(codec.encode(type, json))).toEqual(hex(bytes));
    expect(codec.decode(type, hex(bytes))).toEqual(json);
  });

  test("the zeros that Go sends are not stored, and what it may leave out is", () => {
    expect(codec.decode("ApplicationSourceDirectory", hex("0800 1200 1a00 2200"))).toEqual({});
    expect(codec.decode("ObjectMeta", hex("0a0161 3800 4200"))).toEqual({ name: "a" });
    const template = { metadata: {}, spec: { destination: {}, project: "" } };
    expect(roundTrip("ClusterGenerator", { template })).toEqual({});
    const automated = { template: { ...template, spec: { ...template.spec, syncPolicy: { automated: {} } } } };
    expect(roundTrip("ClusterGenerator", automated)).toEqual(automated);
  });

  test("a required field is sent even where a route leaves it out", () => {
    expect(Buffer.from(codec.encode("LogEntry", { last: true }))).toEqual(hex("0a00 1200 1801 2200 2a00"));
  });

  test("a value of the wrong type costs only itself", () => {
    const odd = { name: { a: 1 }, generation: 0.5, labels: { a: 1, b: null }, finalizers: "a", creationTimestamp: "?" };
    expect(roundTrip("ObjectMeta", { ...odd, uid: "u" })).toEqual({ uid: "u", labels: { a: "1" } });
  });

  test("the rules that the CLI compares by are sent as fields", () => {
    const override = { "health.lua": "return {}", ignoreDifferences: "jsonPointers: [/spec/replicas]" };
    expect(roundTrip("ResourceOverride", override)).toEqual({
      healthLua: "return {}",
      ignoreDifferences: { jsonPointers: ["/spec/replicas"] },
    });
  });

  test("a Secret's masks are base64, and differ where its values do", () => {
    const object = (kind: string, a: string, b: string) =>
      JSON.stringify({ kind, data: { a, b }, metadata: { annotations: { record: JSON.stringify({ a }) } } });
    const manifests = ["Secret", "ConfigMap"].map((kind) => object(kind, "<hidden 1>", "<hidden 2>"));
    expect(roundTrip("ManifestResponse", { manifests }).manifests).toEqual([
      object("Secret", "++++++++", "++++++++++++"),
      manifests[1],
    ]);
  });

  const SCHEMA = JSON.parse(readFileSync("schema/application.json", "utf8"));

  /** A value with every field of a JSON schema set. */
  function filled(schema, name = "") {
    if (name === "valuesObject") return { big: 2n ** 60n, none: null, list: [], ratio: 0.5 };
    // No message has the first, which came after Argo CD 3.5. The schema does not describe the second.
    if (["disableExtensionFilter", "sourceHydrator"].includes(name)) return undefined;
    if (schema.$ref) return filled(SCHEMA.definitions.source);
    const { type, properties, items, additionalProperties } = schema;
    if (!type) return filled((schema.allOf ?? schema.anyOf)?.[0] ?? { type: name ? "object" : "string" }, name);
    if (properties)
      return Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, filled(each, key)]));
    if (type === "object") return additionalProperties?.type ? { key: filled(additionalProperties) } : {};
    return type === "array" ? [filled(items)] : { string: name || "text", boolean: true, integer: 7, number: 7 }[type];
  }

  test("every field of an Application's spec survives", () => {
    const spec = filled(SCHEMA.properties.spec);
    expect(spec.sources[0].helm.parameters[0].forceString).toBe(true);
    expect(roundTrip("ApplicationSpec", spec)).toEqual(spec);
  });

  test("each method takes its path and body from fields that its request has", () => {
    for (const { name, request, path, body } of methods) {
      for (const field of [...(path.match(/(?<=[{|])[\w.]+/g) ?? []), ...(body ? [body] : [])]) {
        const type = field
          .split(".")
          .reduce((holder, step) => protocol.fields(holder).find((each) => each.name === step)?.type, request);
        expect(type, `${name}: ${field}`).toBeDefined();
      }
    }
  });
});

describe("a spec that is written back", () => {
  const source = (path: string) => ({ repoURL: "r", path, directory: { recurse: false }, later: path });
  const stored = { project: "p", destination: {}, info: [], sources: [source("a"), source("b")] };
  const writtenBack = (edit) => {
    const sent = roundTrip("ApplicationSpec", stored);
    edit(sent);
    return withUnseen("ApplicationSpec", stored, sent);
  };

  test("keeps what a message cannot hold", () => {
    expect(writtenBack(() => {})).toEqual(stored);
    expect(writtenBack((spec) => (spec.sources[1].path = "c"))).toEqual({
      ...stored,
      sources: [source("a"), { ...source("b"), path: "c" }],
    });
  });

  test("loses what the client has removed, and an item's fields go with it", () => {
    expect(writtenBack((spec) => spec.sources.shift())).toEqual({ ...stored, sources: [source("b")] });
    expect(writtenBack((spec) => spec.sources.reverse())).toEqual({ ...stored, sources: [source("b"), source("a")] });
    expect(writtenBack((spec) => delete spec.sources)).toEqual({ ...stored, sources: undefined });
    expect(writtenBack((spec) => delete spec.sources[0].directory).sources[0].directory).toBeUndefined();
  });
});

describe("a request", () => {
  const DELETE = methodOf("ClusterService/Delete");
  const byId = route("DELETE /api/v1/clusters/:id", {}, () => {});

  test("has its fields where the route looks", () => {
    const update = asRest(methodOf("ClusterService/Update"), byId, {
      cluster: { server: "https://a" },
      updatedFields: ["name", "labels"],
      id: { type: "name", value: "far" },
    });
    expect([update.params, update.json]).toEqual([{ id: "far" }, { server: "https://a" }]);
    expect(update.search.toString()).toBe("updatedFields=name&updatedFields=labels&id.type=name&id.value=far");
    expect(asRest(DELETE, byId, { name: "far" }).params).toEqual({ id: "far" });
  });

  test.each([{}, { id: { value: "" } }])("that names nothing is refused: %j", (request) => {
    expect(() => asRest(DELETE, byId, request)).toThrow("lacks the field id.value or server or name");
  });

  test("is logged without the password of a URL", () => {
    expect(auditName(DELETE, { server: "https://ada:sesame@a" })).toMatch(
      /^DELETE \/api\/v1\/clusters\/https(?!.*sesame)/,
    );
  });

  const limits = { ...DEFAULT_LIMITS, apiBodyBytes: 5000, documentNodes: 100, nesting: 10 };
  const frame = (bytes: Uint8Array, flags = 0) => Buffer.from(encodeEnvelope(flags, bytes));
  const read = (name: string, body: Buffer) => readRequest(methodOf(name), body, limits, "apiBodyBytes");
  const update = (spec: object) => frame(codec.encode("ApplicationUpdateSpecRequest", { spec }));
  const values = (valuesObject) => ({ helm: { valuesObject } });
  const many = (count: number, item) => Array.from({ length: count }, () => item);

  test.each([
    ["documentNodes", update({ sources: many(101, {}) })],
    ["documentNodes", update({ sources: many(3, values(many(50, 0))) })],
    ["nesting", update({ source: values(JSON.parse("[".repeat(11) + "]".repeat(11))) })],
    ["apiBodyBytes", hex("00 7fffffff")],
    ["apiBodyBytes", frame(gzipSync(Buffer.alloc(5001)), 1)],
    ["one message, and got 0", hex("")],
    ["one message, and got 2", Buffer.concat([update({}), update({})])],
    ["not a valid ApplicationUpdateSpecRequest", hex("00 00000005 0a")],
    ["not a valid ApplicationUpdateSpecRequest", frame(hex("0a05 61"))],
    ["not a valid ApplicationUpdateSpecRequest", frame(hex("1209 0a07 3a05 5203 0a017b"))],
  ])("is refused: %s", async (message, body) => {
    await expect(read("/UpdateSpec", body)).rejects.toThrow(message);
  });

  test("counts each number of a packed list", async () => {
    const packed = frame(Buffer.concat([hex("2a65"), Buffer.alloc(101, 1)]));
    await expect(read("/GetManifests", packed)).rejects.toThrow("documentNodes");
  });

  test("may be compressed", async () => {
    expect(await read("ProjectService/Get", frame(gzipSync(hex("0a0161")), 1))).toEqual({ name: "a" });
  });

  test("that uploads a file comes as one chunk", async () => {
    const parts = [{ query: { name: "a" } }, { chunk: { chunk: btoa("a") } }, { chunk: { chunk: btoa("bc") } }];
    const body = Buffer.concat(
      parts.map((part) => frame(codec.encode("ApplicationManifestQueryWithFilesWrapper", part))),
    );
    expect(await read("/GetManifestsWithFiles", body)).toMatchObject({
      query: { name: "a" },
      chunk: { chunk: btoa("abc") },
    });
  });
});
