import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../model/index.ts";
import {
  defineFunction,
  evaluateCondition,
  evaluateExpression,
  formatValue,
  parseExpression,
  TemplateError,
  timeHelpers,
  withIntegers,
} from "../index.ts";

const app = {
  metadata: { name: "shop", generation: 3, annotations: { "example.com/tier": "gold" } },
  status: {
    health: { status: "Healthy", lastTransitionTime: "2025-03-09T10:02:00Z" },
    operationState: { phase: "Succeeded", startedAt: "2025-03-09T10:00:00Z", finishedAt: "2025-03-09T10:01:30Z" },
    resources: [
      { kind: "Deployment", name: "web", ready: 2 },
      { kind: "Service", name: "web", ready: 0 },
      { kind: "Deployment", name: "db", ready: 1 },
    ],
  },
};
const variables = {
  app: withIntegers(app),
  time: timeHelpers(),
  twice: { Of: defineFunction("int", (n) => BigInt(2 * n)) },
};
const limits = { ...DEFAULT_LIMITS, scriptSeconds: 0.05, scriptBytes: 2 ** 20 };
const now = () => Date.parse("2025-03-09T10:06:00Z");
const evaluate = (text: string) => formatValue(evaluateExpression(parseExpression(text), variables, { now, limits }));

// The results are those of expr-lang 1.17.8.
test.each([
  ["app.status.operationState != nil and app.status.operationState.phase in ['Error', 'Succeeded']", "true"],
  ["app.metadata.annotations['example.com/tier']", "gold"],
  ["app.metadata.deletionTimestamp", "<nil>"],
  ["app.spec?.source.path", "<nil>"],
  ["app.spec?.['a'].b ?? 'none'", "none"],
  ["nosuch == nil && app.constructor == nil && app.__proto__ == nil", "true"],
  ["app.status.resources[-1].name + app.metadata.name[1:3]", "dbho"],
  ["[1, 2, 3][1:]", "[2 3]"],
  ["app.metadata.generation == 3.0 && app.metadata.generation != '3'", "true"],
  ["[7 / 2, 7 % 4, 2 ** 3 ** 2, -2 ** 2, 1 + 2 * 3, 0x10, 1_000, 1e7, .5]", "[3.5 3 512 -4 7 16 1000 1e+07 0.5]"],
  ["1 < app.metadata.generation <= 3", "true"],
  ["false and app.spec.source", "false"],
  ["not true or !false", "true"],
  ["'name' in app.metadata and 4 not in 1..3 and 'a' not in app.spec", "true"],
  ["app.metadata.name startsWith 'sh' and 'ab' endsWith 'b' and 'ab' not contains 'c'", "true"],
  ["app.metadata.name matches '(?i)^SH.p$'", "true"],
  ["app.spec contains 'a'", "false"],
  ["let n = len(app.status.resources); n > 2 ? 'many' : 'few' // why", "many"],
  ["if false { 1 } else if true { 2 } else { 3 }", "2"],
  ["any(app.status.resources, {.kind == 'Service' && .ready == 0})", "true"],
  [
    "[all([], # > 1), none(1..3, # > 3), one(1..3, # > 2), count(1..3, # > 1), find(1..3, # > 5)]",
    "[true true true 2 <nil>]",
  ],
  ["app.status.resources | filter(.kind == 'Deployment') | map(.name) | sort() | join('+')", "db+web"],
  ["map(1..2, map(1..#, #index))", "[[0] [0 1]]"],
  ["sum(app.status.resources, .ready)", "3"],
  ["reduce(1..4, #acc * #)", "24"],
  ["findLastIndex(1..3, # < 3)", "1"],
  ["map(sortBy(app.status.resources, .ready, 'desc'), .ready)", "[2 1 0]"],
  ["len(groupBy(app.status.resources, .kind).Deployment)", "2"],
  [
    "[upper('a'), lower('B'), trim(' c '), split('a,b', ','), replace('aaa', 'a', 'b', 2), len('é')]",
    "[A b c [a b] bba 1]",
  ],
  [
    "[first([]), last([1, 2]), keys({a: 1}), values({'b c': 2}), int('12'), int(2.9), string(1.5)]",
    "[<nil> 2 [a] [2] 12 2 1.5]",
  ],
  [
    "[max(1, [2.5]), median([3, 1, 2, 9]), round(-2.5), uniq([1, 1.0, 'a']), flatten([1, [2, [3]]])]",
    "[2.5 2.5 -3 [1 a] [1 2 3]]",
  ],
  ["[type(1), type(1.5), type(nil), type([]), type(app), fromBase64(toBase64('é'))]", "[int float nil array map é]"],
  ["toJSON({a: [1]})", '{\n  "a": [\n    1\n  ]\n}'],
  ["twice.Of(21)", "42"],
  ["time.Now().Sub(time.Parse(app.status?.operationState.startedAt)).Minutes() >= 5", "true"],
  ["time.Parse(app.status.health.lastTransitionTime).Add(1 * time.Minute).Format(time.Kitchen)", "10:03AM"],
  ["now() - date(app.status.operationState.finishedAt) > duration('4m')", "true"],
  ["[date('2025-03-09') + duration('1.5h'), 90 * time.Second]", "[2025-03-09 01:30:00 +0000 UTC 1m30s]"],
])("%s", (text, result) => expect(evaluate(text)).toBe(result));

test.each(
  [
    [
      "app.spec.source",
      'line 1, column 10: cannot read "source" of nothing (nil, or an absent key). Write "?." to allow that.',
    ],
    ["app.status.resources[3]", "column 21: the index is out of range."],
    ["app.metadata.name > 1", 'column 19: cannot use ">" on a string and an int.'],
    [
      "true and\n  app.metadata.name = 'a'",
      'line 2, column 21: expected an operator, and found "=". To compare, write "==".',
    ],
    ["false and lenn([])", 'column 11: the function "lenn" is not defined. Did you mean "len"?'],
    ["false and bitand(1, 2)", 'the function "bitand" is not built in Tercet.'],
    [".kind == 'a'", "can stand only in a predicate"],
    ["any([1], #)", "any: expected true or false, and found an int."],
    ["time.Parse('soon')", "Parse: the text is not a time in RFC 3339."],
    ["nil ?? 1 + 2", "put parentheses"],
    ["'a", "column 1: this quote is never closed."],
    ["len(1..999999999)", "tercet.limits.scriptBytes"],
    ["let l = 1..9999; all(l, # in l)", "tercet.limits.scriptSeconds"],
    ["reduce(1..99, [#acc, #acc], 1)", "over the limit"],
    ["reduce(1..99, #acc + #acc, 'a')", "tercet.limits.scriptBytes"],
    [`${"(".repeat(9999)}1`, "nests more than 400"],
    [`1${"+1".repeat(9999)}`, "nests more than 400"],
  ].map(([text, message]) => [message, text]),
)("refused: %s", (message, text) => {
  expect(() => evaluate(text)).toThrow(TemplateError);
  expect(() => evaluate(text)).toThrow(message);
});

test("a condition must be true or false", () => {
  expect(evaluateCondition(parseExpression("app.metadata.name == 'shop'"), variables)).toBe(true);
  expect(() => evaluateCondition(parseExpression("app.metadata.name"), variables)).toThrow("expected true or false");
});
