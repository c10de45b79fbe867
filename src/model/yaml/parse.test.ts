import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS, decodeText, parseYaml, parseYamlDocuments, stringifyJson, toYaml } from "../index.ts";

const read = (text, limits = {}) => parseYaml(text, "f.yaml", { ...DEFAULT_LIMITS, ...limits });

test.each([
  ["yes", true],
  ["Off", false],
  ["oN", "oN"],
  ["0644", 420],
  ["-0x1F", -31],
  ["1_000", 1000],
  ["089", 89],
  ["1e3", 1000],
  ["1e400", "1e400"],
  ["12:30", "12:30"],
  ["2026-01-02", "2026-01-02"],
  ["9007199254740991", 9007199254740991],
  ["9007199254740993", 9007199254740993n],
  ["-9223372036854775808", -9223372036854775808n],
  ["!!binary aGk=", "hi"],
  ["!!int\n  1", 1],
  ["!!bool\n  on", true],
  ["!custom [1]", [1]],
  ["<<", "<<"],
  ["~", null],
])("reads %s", (text, value) => expect(read(`key: ${text}`)).toEqual({ key: value }));

test("applies a merge key where it stands, and copies what an alias names", () => {
  const value = read("base: &b {a: 1, b: 1, 80: 1}\nm:\n  a: 0\n  <<: [*b, {a: 9, c: 9}]\n  b: 2\n  80: 2\ncopy: *b");
  expect(value.m).toEqual({ a: 1, b: 2, c: 9, 80: 2 });
  expect(value.copy).toEqual(value.base);
  expect(value.copy).not.toBe(value.base);
});

test.each(["__proto__: {x: 1}", "<<: {__proto__: {x: 1}}", '{"__proto__": {"x": 1}}'])(
  "keeps the key in %s",
  (text) => {
    expect(stringifyJson(read(text))).toBe('{"__proto__":{"x":1}}');
    expect(read(text).x).toBeUndefined();
  },
);

test("gives each document the line of its first content, and skips empty ones", () => {
  const text = '# a\n---\n\n# b\na: 1\n--- # c\n---\n{"b": 2}\n\n{"c": "}"}{"d": 4}\n--- {e: 5}\n...\n';
  expect(parseYamlDocuments(text, "f")).toEqual([
    { value: { a: 1 }, line: 5 },
    { value: { b: 2 }, line: 8 },
    { value: { c: "}" }, line: 10 },
    { value: { d: 4 }, line: 10 },
    { value: { e: 5 }, line: 11 },
  ]);
  expect(read("%YAML 1.1\n---\na: 1")).toEqual({ a: 1 });
  expect(read("# nothing")).toBeNull();
});

test.each([
  ["a: 1\n---\nb: 2", /^f.yaml:3: a second document/],
  ["a:\u00A0hunter2\nb: 1", /^f.yaml:1: .*no-break space/],
  ["a:\n\tb: hunter2", /^f.yaml:2: .*tab/],
  ["a:\n  b: 1\n\tc: hunter2", /^f.yaml:3: .*tab/],
  ["a:\n  \tb: hunter2", /^f.yaml:2: .*tab/],
  ["a: |\n  x\n\thunter2\nb: 1", /^f.yaml:3: .*tab/],
  ["a: |\n  x\n<<<<<<< HEAD\n  hunter2\n=======\n  z\n>>>>>>> b\n", /^f.yaml:3: .*conflict marker/],
  ["<<<<<<< HEAD\n=======\n>>>>>>> b\n", /^f.yaml:1: .*conflict marker/],
  ["a: 1\n=======\nb: hunter2\n", /^f.yaml:2: .*conflict marker/],
  ["a: 1\n---\nb: 1\nc: *hunter2", /^f.yaml:4: an alias/],
  ["a: !hunter2!x y", /^f.yaml:1: a tag/],
  ["a: !!binary\n  1", /^f.yaml:2: a tag/],
  ["a: !!int hunter2", /^f.yaml:1: a tag/],
  ['a: 1\nb: "hunter2', /^f.yaml:2: a quote/],
  ["a: 1\nb: [hunter2\n", /^f.yaml:2: a comma or bracket/],
  ['{\n "a": 1\n "b": "hunter2"\n}', /^f.yaml:3: a comma or bracket/],
  ['{"a": 1}\n{"b": "hunter2"', /^f.yaml:2: a comma or bracket/],
  ["a: 1\n---b: hunter2", /^f.yaml:2: .*line of its own/],
  ["a:\n  b: {{ hunter2 }}", /^f.yaml:2: .*template/],
  ["a:\n  - 1\n  - .inf", /^f.yaml:3: .*infinite/],
  ["a: 1\nb: hunter2\0", /^f.yaml:2: .*control character/],
  ["a:\n  <<: hunter2", /^f.yaml:2: "<<" takes a map/],
])("names the line and the cause, but not the content, of %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow(/hunter2/);
});

test("keeps tabs and indented markers that are a block's content", () => {
  expect(read("a: |\n  x\n  \ty\n  <<<<<<< HEAD\n  ---\n")).toEqual({ a: "x\n\ty\n<<<<<<< HEAD\n---\n" });
});

describe("limits", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  const bomb = (levels, leaf) =>
    Array.from(
      { length: levels },
      (_, n) =>
        `a${n}: &a${n} [${Array(10)
          .fill(n ? `*a${n - 1}` : leaf)
          .join()}]\n`,
    ).join("");

  test.each([
    ["nesting", nested(201), {}],
    ["nesting", nested(100_000), {}],
    ["nesting", `a: ${nested(100_000)}`, {}],
    ["nesting", "a: &a [*a]", {}],
    ["documentNodes", bomb(12, "1"), { documentNodes: 10_000 }],
    ["documentNodes", `${bomb(3, "1")}---\n`.repeat(50), { documentNodes: 10_000 }],
    ["documentBytes", bomb(3, "x".repeat(100)), { documentBytes: 10_000 }],
    ["documentBytes", `{"a": "${"é".repeat(60)}"}`, { documentBytes: 100 }],
    ["fileBytes", "a: 1\n---\n".repeat(20), { fileBytes: 100 }],
  ])("names %s", (name, text, limits) => {
    expect(() => parseYamlDocuments(text, "f", { ...DEFAULT_LIMITS, ...limits })).toThrow(`tercet.limits.${name}`);
  });

  test("allows nesting up to the limit", () => {
    expect(stringifyJson(read(`a: ${nested(199)}`))).toBe(`{"a":${nested(199)}}`);
    expect(stringifyJson(read(`${"- ".repeat(200)}1`))).toHaveLength(401);
  });
});

describe("decodeText", () => {
  const text = "a: é\nb: 日本\n";
  const utf16 = (content) => Buffer.from(content, "utf16le");

  test.each([
    ["UTF-8 with a mark", Buffer.from(`\uFEFF${text}`)],
    ["UTF-16LE with a mark", utf16(`\uFEFF${text}`)],
    ["UTF-16BE with a mark", utf16(`\uFEFF${text}`).swap16()],
  ])("reads %s", (_name, bytes) => expect(decodeText(bytes, "f")).toBe(text));

  test("names the line of invalid bytes", () => {
    expect(() => decodeText(Buffer.from("a: 1\nb: é\nc: 3", "latin1"), "f")).toThrow(/^f:2: .*not UTF-8/);
    expect(() => decodeText(utf16("\uFEFFa: 1\nb: \ud800\nc: 3"), "f")).toThrow(/^f:2: .*not UTF-16LE/);
  });
});

test("any value survives being written as YAML or JSON and read again", () => {
  const word = fc.oneof(
    fc.string({ unit: "binary", maxLength: 6 }),
    fc.string({
      unit: fc.constantFrom(..."-.<>:#_01exyn \n\t\"'{[|&*!%~".split(""), "---", "<<<<<<<", "on"),
      maxLength: 5,
    }),
  );
  const int64 = fc.bigInt(2n ** 53n, 2n ** 63n - 1n);
  const number = fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((value) => value || 0);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      number,
      int64,
      fc.constantFrom(null, true),
      fc.array(tie("value")),
      tie("map"),
    ),
    map: fc.dictionary(word, tie("value"), { noNullPrototype: true, maxKeys: 4 }),
  }));
  const property = fc.property(word, value, (key, item) => {
    expect(read(toYaml({ [key]: item }))).toEqual({ [key]: item });
    expect(read(stringifyJson({ [key]: item }, 1))).toEqual({ [key]: item });
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
