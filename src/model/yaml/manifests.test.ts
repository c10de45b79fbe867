import fc from "fast-check";
import { expect, test } from "vitest";
import { readManifests } from "../index.ts";

const manifest = (name, rest = "") => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\n${rest}`;
const json = (name) => JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata: { name } });
const found = (text) => readManifests(text, "f").map(({ object, line }) => `${object.metadata.name}:${line}`);

test("reads files as people save them", () => {
  const clean = `${manifest("a", "stringData:\n  k: |\n    é\n    b\n")}---\n${manifest("b")}`;
  for (const saved of [
    clean.replaceAll("\n", "\r\n"),
    clean.replaceAll("\n", "\r"),
    clean.trimEnd(),
    `${clean}---\n# nothing\n---\n`,
    Buffer.from(`\uFEFF${clean.replace("---\n", "\uFEFF---\n\uFEFF")}`),
    Buffer.from(`\uFEFF${clean.replaceAll("\n", "\r\n")}`, "utf16le"),
  ]) {
    expect(readManifests(saved, "f")).toEqual(readManifests(clean, "f"));
  }
});

test("UTF-16 without a mark is an error, and is never skipped", () => {
  const bytes = Buffer.from("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n", "utf16le");
  for (const saved of [bytes, Buffer.from(bytes).swap16()])
    expect(() => readManifests(saved, "f")).toThrow(/^f:1: .*UTF-8/);
});

test("reads JSON streams, and JSON between separators", () => {
  expect(found(`${json("a")}\n${json("b")}${json("c")}\n---\n# d\n${json("d")}`)).toEqual(["a:1", "b:2", "c:2", "d:5"]);
});

test("flattens lists, and gives each item its own line", () => {
  const inner = `- kind: List\n  items:\n  - ${json("b")}`;
  expect(found(`kind: List\nitems:\n- ${json("a")}\n${inner}\n---\nkind: List\nitems:`)).toEqual(["a:3", "b:6"]);
  const [typed] = readManifests("apiVersion: v1\nkind: SecretList\nitems:\n- metadata: {name: a}", "f");
  expect(typed.object).toEqual(JSON.parse(json("a")));
});

test("does not take a custom resource with items for a list", () => {
  expect(found("apiVersion: x/v1\nkind: AllowList\nmetadata: {name: a}\nitems: []")).toEqual(["a:1"]);
});

test.each(["", "replicas: 3\nimage: {tag: v1}", "[1, 2]", "- op: add\n  path: /a", '"text"', "7", '{"name": "pkg"}'])(
  "skips %j, which is no manifest",
  (text) => expect(found(text)).toEqual([]),
);

test.each([
  ["# c\napiVersion: v1\ndata: {}", /^f:2: .*no "kind"/],
  ["metadata: {name: a}", /^f:1: .*no "kind"/],
  ["ApiVersion: v1\nKind: Secret", /^f:1: .*no "kind"/],
  [`items:\n- ${json("a")}`, /^f:1: .*no "kind"/],
  ["kind: List\nitems:\n- metadata: {name: a}", /^f:3: .*no "kind"/],
  [`kind: List\nitem:\n- ${json("a")}`, /^f:1: .*"items"/],
  [`[${json("a")}]`, /^f:1: .*bare list/],
  [`// note\n${json("a")}`, /^f:1: .*comment/],
  [`// note:\n  ${json("a")}`, /^f:1: .*comment/],
  ["apiVersion:v1\nkind:Secret", /^f:1: .*space after/],
  ["version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1", /^f:1: .*LFS/],
  [manifest("a") + manifest("b"), /^f:5: a second manifest/],
  [`${manifest("a", "data:\n  k: |\n    x\n    ---\n")}${manifest("b")}`, /^f:9: a second manifest/],
  ["kind: Secret\nmetadata: {name: a}", /^f:1: .*"apiVersion"/],
  ["apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", /^f:1: .*metadata.name.*directory.exclude/],
  [manifest("123"), /^f:4: metadata.name is not a string/],
  [manifest("a", "  labels:\n    a: b\n    version: 1.0"), /^f:7: .*labels is not a string/],
  [manifest("a", "  annotations: {a: b,\n    c: on}"), /^f:6: .*annotations is not a string/],
  [manifest("a", "  labels: [a]"), /^f:5: metadata.labels is not a map/],
])("refuses %j", (text, message) => expect(() => found(text)).toThrow(message));

test("a damaged file is read or refused with a line, and its content is never quoted", () => {
  const clean = `${manifest("a", "stringData:\n  k: hunter2\n  l: |\n    hunter2\n")}---\n${json("hunter2")}\n`;
  const damage = fc.tuple(
    fc.nat(clean.length),
    fc.nat(3),
    fc.constantFrom("", ..."\t\n\0 :-\"'{}[]*&!%|\\#".split(""), "---\n"),
  );
  const property = fc.property(fc.array(damage, { minLength: 1, maxLength: 4 }), (edits) => {
    const text = edits.reduce((old, [at, cut, put]) => old.slice(0, at) + put + old.slice(at + cut), clean);
    try {
      return readManifests(text, "f").every(({ object }) => typeof object.kind === "string");
    } catch ({ name, message }) {
      return name === "TercetError" && /^f:\d+: /.test(message) && !message.includes("hunter");
    }
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
});
