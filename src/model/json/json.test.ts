import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, jsonEqual, own, parseJson, setOwn, stringifyJson } from "./json.ts";

test("64-bit integers pass through exactly, and text that looks like one stays text", () => {
  const text = '{"a":9007199254740993,"b":[-9223372036854775808,1.5,9007199254740991],"c":"x: 9007199254740993"}';
  expect(parseJson(text)).toEqual({
    a: 9007199254740993n,
    b: [-9223372036854775808n, 1.5, 9007199254740991],
    c: "x: 9007199254740993",
  });
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test("the names of the prototype are ordinary keys", () => {
  const object = {};
  expect(own(object, "constructor")).toBeUndefined();
  setOwn(object, "__proto__", { a: 1 });
  expect(canonicalJson(object)).toBe('{"__proto__":{"a":1}}');
  expect(jsonEqual(object, {})).toBe(false);
});

test("key order and undefined values do not count", () => {
  expect(jsonEqual({ a: 1, b: [2], c: undefined }, { b: [2], a: 1 })).toBe(true);
  expect(jsonEqual({ a: null }, {})).toBe(false);
  expect(jsonEqual([], {})).toBe(false);
});

test("values are equal exactly when their canonical text is", () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const agree = fc.property(value, value, (a, b) => {
    expect(jsonEqual(a, b)).toBe(canonicalJson(a) === canonicalJson(b));
    expect(jsonEqual(a, JSON.parse(canonicalJson(a)))).toBe(true);
  });
  fc.assert(agree, { seed: 1 });
});
