// What Helm cannot judge: Argo CD's own functions, messages, budgets and the callers' hooks. See also test/template.
import { describe, expect, test } from "vitest";
import { outcome, withstands } from "../../test/support/fuzz.ts";
import { DEFAULT_LIMITS, TercetError } from "../model/index.ts";
import {
  defineFunction,
  defineLookup,
  evaluateExpression,
  formatValue,
  missingKeyOf,
  parseExpression,
  parseTemplate,
  renderPlain,
  renderTemplate,
  Struct,
  slug,
  stringMap,
  TemplateError,
  Time,
  timeHelpers,
  withFloats,
  withIntegers,
  withLookups,
} from "./index.ts";

const render = (text: string, data = {}, options = {}) => renderTemplate(parseTemplate(text), data, options);

function failure(text: string, data = {}, options = {}) {
  const error = outcome(() => render(text, data, options));
  expect(error).toBeInstanceOf(TemplateError);
  return error as TemplateError;
}

describe("absent keys", () => {
  test("print as Go's option says", () => {
    expect(render("{{.a}} {{.a.b}} {{index . `a`}}")).toBe("<no value> <no value> <no value>");
    const data = { labels: stringMap({}) };
    expect(render("{{merge .a (dict `b` 1)}} {{hasKey .a `b`}}")).toBe("map[b:1] false");
    expect(render("[{{.labels.a}}] [{{index .labels `a`}}]", data)).toBe("[<no value>] []");
    expect(render("[{{.labels.a}}]", data, { missingKey: missingKeyOf(["missingkey=zero"]) })).toBe("[]");
    expect(() => missingKeyOf(["missingKey=error"])).toThrow('"missingKey=error" is not a template option');
  });

  test("an error has the place, the keys that there are, and none of their values", () => {
    const data = { path: { basename: "hunter2", segments: [] } };
    const error = failure("a\n é {{ .path.basenam | default 1 }}", data, { missingKey: "error" });
    expect(error.message).toBe(
      'line 2, column 7: there is no key "basenam" in .path. There are: basename, segments. Did you mean "basename"?',
    );
    expect(error).toMatchObject({
      line: 2,
      column: 7,
      missing: { key: "basenam", available: ["basename", "segments"] },
    });
  });
});

test.each([
  ["{{ name }}", "A parameter starts with a dot: .name"],
  ["{{ .a | lowr }}", 'column 9: the function "lowr" is not defined. Did you mean "lower"?'],
  ["{{ .my-key }}", "with index"],
  ["x {{ if .a }}", "column 6: this {{if}} has no {{end}}."],
  ["{{ end }}", "belongs to no block"],
  ["{{ .a ", 'is never closed with "}}"'],
  ["{{ default 'abc' .a }}", "Write a string in double quotes."],
  ["{{ if false }}{{ genCA `a` 1 }}{{ end }}", '"genCA" is not built in Tercet'],
  ["{{ env `HOME` }}", "cannot read the environment"],
  ["{{ include `a` . }}", "only Helm has it"],
  ["{{ eq .n 1 }}", "eq: cannot compare a float64 with an int. A parameter's number is a float"],
  ["{{ upper .n }}", "upper: argument 1 must be of type string, and is a float64. Convert it with toString."],
  ["{{ now }}", "now: the clock cannot be read here."],
  ["{{ uuidv4 }}", "uuidv4: there is no randomness here."],
])("%s is refused with its cause", (text, message) => expect(failure(text, { n: 1 }).message).toContain(message));

test.each([
  "fromYaml",
  "fromYamlArray",
  "mustFromJson",
  "semver",
  "urlParse",
  "regexFind .secret",
  "b32dec",
  "index .list",
])("an error of %s does not quote the data", (call) =>
  expect(failure(`{{ ${call} .secret }}`, { secret: "[hunter2: (%", list: [] }).message).not.toContain("hunter2"),
);

test("__proto__ and constructor are ordinary keys", () => {
  expect(render("{{.constructor}} {{.__proto__}} {{hasKey . `toString`}}")).toBe("<no value> <no value> false");
  const text =
    '{{ merge (dict) (set (dict) "__proto__" (dict "a" 1)) (fromJson `{"__proto__":{"b":2}}`) | deepCopy | toYaml }}';
  expect(render(text)).toBe("__proto__:\n  a: 1\n  b: 2");
  expect({}.a).toBeUndefined();
  expect(failure("{{ constructor }}").message).toContain("not defined");
  expect(renderPlain("{{constructor}}", {})).toBe("{{constructor}}");
});

test("a template changes the caller's data only if that is asked for", () => {
  const data = { a: { b: 1 } };
  expect(render("{{ $_ := set .a `b` 2 }}{{ .a.b }}", data)).toBe("2");
  expect(data.a.b).toBe(1);
  render("{{ unset .a `b` }}", data, { keepChanges: true });
  expect(data).toEqual({ a: {} });
});

describe("budgets", () => {
  const limits = { ...DEFAULT_LIMITS, scriptSeconds: 0.05, scriptBytes: 2 ** 20 };
  const doubled = "{{ $l := list 1 }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}";

  test.each([
    ["{{ range 9999999999 }}{{ end }}", "scriptSeconds"],
    ["{{ until 9999999999 }}", "scriptBytes"],
    ["{{ repeat 9999999999 `a` }}", "scriptBytes"],
    ["{{ $s := `a` }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}", "scriptBytes"],
    ["{{ $s := repeat 9999 `a` }}{{ replace `a` $s $s }}", "scriptBytes"],
    ["{{ $s := repeat 2000 `a` }}{{ regexReplaceAll `.` $s $s }}", "scriptBytes"],
    ["{{ regexFindAll `a*b|a` (repeat 99999 `a`) -1 }}", "scriptSeconds"],
    ["{{ uniq (until 9999) }}", "scriptSeconds"],
    [`${doubled}{{ $l }}`, "over the limit"],
    [`${doubled}{{ toJson $l }}`, "over the limit"],
    [`${doubled}{{ deepCopy $l }}`, "over the limit"],
    ["{{ $d := dict }}{{ set $d `a` $d }}", "tercet.limits.nesting"],
    ["{{ fromJson (repeat 999 `[`) }}", "tercet.limits.nesting"],
    ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', "nests more than 400"],
  ])("%s is stopped", (text, limit) => expect(failure(text, {}, { limits }).message).toContain(limit));

  test("the plain syntax has one too", () => {
    expect(() => renderPlain("{{a}}".repeat(2000), { a: "a".repeat(2000) }, limits)).toThrow("scriptBytes");
  });

  test("a template over 5,000 clusters fits", () => {
    const clusters = Array.from({ length: 5000 }, (_, index) => ({
      name: `Cluster ${index}`,
      labels: { tier: "gold" },
    }));
    const text = "{{ range .clusters }}{{ .name | normalize | quote }}: {{ toYaml .labels | nindent 2 }}\n{{ end }}";
    expect(render(text, { clusters })).toContain('"cluster-4999": \n  tier: gold');
  });

  const tokens = [
    "{{",
    "}}",
    "{{- ",
    " ",
    ".a",
    "$a",
    ":=",
    "|",
    "(",
    ")",
    "1",
    '"',
    "if ",
    "range ",
    "{{end}}",
    "list ",
  ];
  withstands("a template", (text) => render(`{{${text}}}`, { a: [1] }), tokens, [
    ["", "(", ""],
    ["1}}", "{{if 1}}", "{{1"],
    ["", "1", ""],
    ["", ".a", ""],
  ]);
  withstands(
    "an expression",
    (text) => evaluateExpression(parseExpression(text), { a: [1] }),
    [
      "a",
      " ",
      "1",
      "'b'",
      ".",
      "?.",
      "[",
      "]",
      "(",
      ")",
      "{",
      "}",
      ":",
      "?",
      "+",
      "<",
      "!",
      "#",
      "map(a,",
      " in ",
      "|",
      ",",
    ],
    [
      ["", "!", "a"],
      ["a", "?.a", ""],
      ["1", "<1", ""],
    ],
  );
});

test("the plain syntax replaces strings, once, and leaves the rest", () => {
  const parameters = { "path[0]": "{{b}}", b: "$&", n: 1 };
  expect(renderPlain("{{ path[0] }}{{b}} {{n}} {{ c }} {{}} {{.b}}", parameters)).toBe(
    "{{b}}$& {{n}} {{ c }} {{}} {{.b}}",
  );
  expect(renderPlain("{{\nb}}", parameters)).toBe("{{\nb}}");
  expect(() => renderPlain("{{b}} {{b", parameters)).toThrow("line 1, column 7");
});

test("names", async () => {
  const text = "{{normalize .b}} {{slugify .b}} {{slugify 14 .b}} {{slugify 14 false .b}}";
  expect(render(text, { b: "Feature/ÄÖ__Add.New thing--now!" })).toBe(
    "feature-----add.new-thing--now feature-add-new-thing-now feature-add feature-ad",
  );
  const branches = ["größe&co@x", "łódź_ñ", "Привет-мир", "修复-bug", `${"a".repeat(30)}-${"b".repeat(30)}`];
  expect(await Promise.all(branches.map(slug))).toEqual([
    "grosseandcoatx",
    "lodz-n",
    "privet-mir",
    "xiu-fu-bug",
    "a".repeat(30),
  ]);
});

test("numbers are floats in files, and integers in Kubernetes objects", () => {
  expect(formatValue(withFloats([12000000, 2n ** 60n, null]))).toBe("[1.2e+07 1.152921504606847e+18 <nil>]");
  expect(render("{{.n}} {{eq .n 12000000}}", withIntegers({ n: 12000000 }))).toBe("12000000 true");
});

test("callers add functions, structs, bytes and times", () => {
  const functions = { shout: defineFunction("string", (text) => `${text}!`) };
  const helm = new Struct("Helm", { Get: defineFunction("string", (name) => `value of ${name}`) });
  const text = '{{shout "a"}} {{.helm.Get "b"}} {{.key}} {{toString .key}} {{(call .time.Now).Add .time.Hour}}';
  const data = { helm, key: Buffer.from("hi"), time: timeHelpers() };
  expect(renderTemplate(parseTemplate(text, { functions }), data, { now: () => 0 })).toBe(
    "a! value of b [104 105] hi 1970-01-01 01:00:00 +0000 UTC",
  );
});

test("a lookup is fetched once, only where it is reached, and its failure has a place", async () => {
  const asked = [];
  const commit = defineLookup(1, async (sha) => {
    asked.push(sha);
    if (sha === "bad") throw new TercetError("no such commit.");
    return new Struct("*Commit", { Author: `by ${sha}`, Date: Time.fromMilliseconds(0) });
  });
  const run = (text) => withLookups(() => render(text, { commit }));
  const text = '{{(call .commit "a").Author}} {{(call .commit "a").Date.Year}}{{if false}}{{call .commit "b"}}{{end}}';
  expect(await run(text)).toBe("by a 1970");
  await expect(run('{{call .commit "bad"}}')).rejects.toThrow("line 1, column 3: call: no such commit.");
  expect(asked).toEqual(["a", "bad"]);
});
