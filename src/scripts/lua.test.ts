import { afterAll, describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../model/index.ts";
import { Scripts } from "./index.ts";

const scripts = new Scripts();
afterAll(() => scripts.close());

const patient = { ...DEFAULT_LIMITS, scriptSeconds: 50 };
const hasty = { ...DEFAULT_LIMITS, scriptSeconds: 0.05 };
const widget = {
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name: "café" },
  status: { ready: 3, share: 0.5, big: 9007199254740993n, gone: null, on: false, list: ["a", null, "b"] },
};
const run = (script, object = widget, limits = patient) => scripts.luaHealth(script, object, limits);
const evaluate = async (expression) =>
  (await run(`return {status = "Healthy", message = tostring(${expression})}`)).message;

describe("Lua 5.1 habits", () => {
  test.each([
    ['obj.metadata.name .. " has " .. obj.status.ready', "café has 3"],
    ["obj.status.big", "9007199254740993"],
    ["obj.status.share", "0.5"],
    ["obj.status.gone", "nil"],
    ["obj.status.on", "false"],
    ["type(obj.status)", "table"],
    ["table.getn(obj.status.list) .. table.maxn(obj.status.list) .. table.concat(obj.status.list)", "22ab"],
    ["select(2, unpack({4, 5}))", "5"],
    ["4 / 2", "2"],
    ['math.pow(2, 3) .. ""', "8"],
    ['string.format("%d%% of %s, %5.1f %v", 7 / 2, 4 / 2, 0.25 + 1 / 4, true)', "3% of 2,   0.5 true"],
    ['("abcde"):sub(1, 5 / 2) .. ("x"):rep(2.5)', "abxx"],
    [String.raw`"a\.b\\.\65" .. [[\.]] --[[ it's ]] .. '\-'`, String.raw`a.b\.A\.-`],
    ['loadstring("return obj.kind")()', "Widget"],
    [
      'require("os").time({year = "2040", month = "02", day = "29", hour = 1, min = 2, sec = 3})',
      String(Date.UTC(2040, 1, 29, 1, 2, 3) / 1000),
    ],
    ['os.date("%Y-%m-%dT%H:%M:%SZ", 86400)', "1970-01-02T00:00:00Z"],
    ['os.date("!*t", 86400).day', "2"],
    ["os.time() > 1700000000", "true"],
    ["(function() for i = 1, 2 do if i == 1 then goto continue end do return i end ::continue:: end end)()", "2"],
  ])("%s", async (expression, expected) => {
    expect(await evaluate(expression)).toBe(expected);
  });
});

describe("what a script returns", () => {
  test.each([
    ['return {status = "Degraded", message = "why"}', { status: "Degraded", message: "why" }],
    ['hs = {}\nhs.status = "Missing"\nreturn hs', { status: "Missing" }],
    [
      'return {status = "Fine"}',
      { status: "Unknown", message: 'The script gave "Fine", which is not a health status' },
    ],
    ['return {message = "x"}', { status: "Unknown", message: 'The script gave "", which is not a health status' }],
    ['return {status = "Healthy", message = ("x"):rep(5000)}', { status: "Healthy", message: `${"x".repeat(1000)}…` }],
    ["local nothing", undefined],
    ["return {}", undefined],
    ["return {status = 1}", undefined],
    ['return {status = "Healthy", message = {}}', undefined],
  ])("%s", async (script, expected) => {
    expect(await run(script)).toEqual(expected);
  });

  test.each([
    ['return "Healthy"', "it returned a string, not a table with a status"],
    ["\nreturn obj.spec.size", "line 2: attempt to index a nil value (field 'spec')"],
    ["if then", "line 1: unexpected symbol near 'then'"],
    ['require("io")', "line 1: module 'io' is not available"],
    ["local function f() return 1 + f() end f()", /stack overflow|its memory is over/],
  ])("%s fails", async (script, message) => {
    await expect(run(script)).rejects.toThrow(message);
  });
});

describe("confinement", () => {
  test("nothing reaches files, processes or the environment", async () => {
    const names = "io or debug or package or dofile or loadfile or string.dump or os.getenv or os.execute or os.exit";
    expect(await evaluate(names)).toBe("nil");
    expect(await evaluate(`loadstring("return ${names}")()`)).toBe("nil");
  });

  test("a run leaves nothing behind for the next", async () => {
    await run('left = 1; string.upper = nil; getmetatable("").__index = {}; obj.kind = "Changed"');
    expect(await evaluate("tostring(left) .. obj.kind:upper()")).toBe("nilWIDGET");
  });

  test.each([
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    'string.find(("a"):rep(200), ("a-"):rep(20) .. "b")',
    "setmetatable({}, {__gc = function() while true do end end})",
  ])("`%s` is stopped, and the next script runs", async (script) => {
    await expect(run(script, widget, hasty)).rejects.toThrow("running time is over the limit of 50ms");
    expect(await evaluate("1")).toBe("1");
  });

  test("memory is limited", async () => {
    await expect(run('local s = "x" while true do s = s .. s end')).rejects.toThrow(
      "memory is over the limit of 64 MiB",
    );
    expect(await evaluate("1")).toBe("1");
  });

  test("an endless script with many objects does not hold up another", async () => {
    const order = [];
    const endless = Array.from({ length: 2000 }, () =>
      run("while true do end", widget, hasty).catch(() => order.push("endless")),
    );
    await Promise.all([...endless, evaluate("1").then(() => order.push("good"))]);
    expect(order.indexOf("good")).toBe(1);
  });

  test("for a Secret, only the script's own words are shown", async () => {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, data: { key: "aHVudGVyMg==" } };
    const withheld = "(text withheld, as it may quote the Secret)";
    expect((await run('return {status = "Healthy", message = "has a key"}', secret)).message).toBe("has a key");
    expect((await run('return {status = "Healthy", message = obj.data.key:sub(2)}', secret)).message).toBe(withheld);
    expect((await run("return {status = obj.data.key}", secret)).message).not.toContain("aHVu");
    await expect(run("error(obj.data.key)", secret)).rejects.toHaveProperty("message", `line 1: ${withheld}`);
  });

  test("closing fails the calls that wait", async () => {
    const closing = new Scripts();
    const waiting = closing.luaHealth("return {}", widget, patient);
    await Promise.all([expect(waiting).rejects.toThrow("Tercet is stopping"), closing.close()]);
  });
});

describe("an action's script", () => {
  const act = (script, parameters = {}, object = widget) => scripts.luaAction(script, object, parameters, patient);

  test("gets its parameters, and returns any JSON", async () => {
    const text = 'a "quote", a \\, a\nline and a café';
    const script = `obj.spec = {text = actionParams.text, half = 1 / 2, two = 4 / 2, list = {1, nil, 3}, none = {}}
      return obj`;
    expect(await act(script, { text })).toEqual({
      ...widget,
      spec: { text, half: 0.5, two: 2, list: [1, 3], none: [] },
      status: { ready: 3, share: 0.5, big: 9007199254740993n, on: false, list: ["a", "b"] },
    });
  });

  test.each([
    ["obj.spec = obj; return obj", "holds itself"],
    ["return {f = print}", "a function that JSON cannot hold"],
    ["return {n = 0 / 0}", "a number that JSON cannot hold"],
    ["return {1, a = 2}", "both a list and a map"],
    ['\nerror("no replicas")', "line 2: no replicas"],
  ])("fails for `%s`", async (script, message) => {
    await expect(act(script)).rejects.toThrow(message);
  });

  test("does not quote a Secret in its error", async () => {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, data: { key: "aHVudGVyMg==" } };
    await expect(act("error(obj.data.key)", {}, secret)).rejects.toThrow("text withheld");
  });
});
