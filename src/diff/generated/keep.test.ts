import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { keepGeneratedValues } from "./keep.ts";

/** The ConfigMap that a sync writes, given a render of its one value and the same with stand-ins. */
function written(value: string, standIn: string, live?) {
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { value } };
  const generated = [{ path: ["data", "value"], standIn }];
  return keepGeneratedValues([{ object, generated, live, shares: true }])[0].object;
}

test.each([
  ["~~~~", ["abcd", "_bc_", "~xy~"]],
  ["____", ["abcd", "_bc_"]],
  ["key = ~~~~;", ["key = abcd;", "key = _bc_;", "key = ~xy~;"]],
  ["app_____", ["app_abcd", "app_wxyz"]],
])("a value like %s stays, whatever characters chance has picked", (standIn, values) => {
  for (const first of values) {
    const recorded = written(first, standIn);
    for (const live of [recorded, { ...recorded, metadata: { name: "a" } }])
      for (const second of values) expect(written(second, standIn, live).data).toEqual({ value: first });
  }
});

test("a file keeps each made-up line whose input Git has not changed, wherever it moves", () => {
  const first = written("size: s\nhash: 1\nlogin: a2\nurl: abcd@one", "size: s\nhash: H\nlogin: aH\nurl: ____@one");
  const second = written("login: b44\nhash: 333\nurl: efgh@two", "login: bH\nhash: H\nurl: ____@two", first);
  expect(second.data).toEqual({ value: "login: b44\nhash: 1\nurl: abcd@two" });
  const third = written("new\nlogin: b5\nhash: 6\nurl: ijkl@six", "new\nlogin: bH\nhash: H\nurl: ____@six", second);
  expect(third.data).toEqual({ value: "new\nlogin: b44\nhash: 1\nurl: abcd@six" });
});

test("a hash is one value, whatever its digits would mean as base64", () => {
  const hash = (text: string) => createHash("sha256").update(text).digest("hex");
  for (let round = 0; round < 200; round++) {
    const live = written(hash(`old ${round}`), hash(`before ${round}`));
    const value = hash(`new ${round}`);
    expect(written(value, hash(`before ${round}`), live).data).toEqual(live.data);
    expect(written(value, hash(`after ${round}`), live).data).toEqual({ value });
  }
});

test("a hand edit beside a random string is undone, and the string stays", () => {
  const live = { ...written("abcd@one", "____@one"), data: { value: "abcd@two" } };
  expect(written("efgh@one", "____@one", live).data).toEqual({ value: "abcd@one" });
});
