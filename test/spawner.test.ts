import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { packagePath, runProgram, sideEntry, stopSpawner, useSpawner } from "../src/platform/index.ts";
import { scratch } from "./support/scratch.ts";
import { until } from "./support/until.ts";

const sh = (script, options = {}) => runProgram("sh", ["-c", script], { timeoutMs: 60_000, ...options });

/** A script with a grandchild that never ends, and the ids of the script's parent and of that grandchild. */
function endless() {
  const file = join(scratch(), "ids");
  const ids = async () =>
    (await until("it has started", () => /^(\d+) (\d+)\n/.exec(readFileSync(file, "utf8")))).slice(1).map(Number);
  return { script: `sleep 600 & echo $PPID $! > '${file}'; wait`, ids };
}

function hasEnded(pid) {
  try {
    process.kill(pid, 0);
  } catch {
    return true;
  }
  // A container may have no process that collects orphans.
  return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
}
const ended = (pid) => until(`process ${pid} has ended`, () => hasEnded(pid));

afterEach(stopSpawner);

describe.each([false, true])("with the spawner: %s", (separate) => {
  beforeEach(() => (separate ? useSpawner() : undefined));

  test("passes bytes, the environment and the exit code, and reports a missing program or too much output", async () => {
    const input = Buffer.from([0, 255, 10]);
    const result = await sh('cat; printf "$GIVEN$HOME" >&2; exit 3', { input, env: { GIVEN: "given" } });
    expect(result).toEqual({ ended: "exit", code: 3, stdout: input, stderr: "given" });
    expect((await runProgram("no-such-program", [], { timeoutMs: 60_000 })).ended).toBe("not-found");
    expect((await sh("yes", { maxOutputBytes: 100 })).ended).toBe("too-much-output");
    expect((await sh("sleep 600", { timeoutMs: 50 })).ended).toBe("timeout");
  });

  test("an abort ends the whole group", async () => {
    const [{ script, ids }, stop] = [endless(), new AbortController()];
    const running = sh(script, { signal: stop.signal });
    const [parent, grandchild] = await ids();
    expect(parent === process.pid).toBe(!separate);
    stop.abort();
    expect((await running).ended).toBe("aborted");
    await ended(grandchild);
  });
});

test("a killed spawner fails its programs, ends them, and is replaced", async () => {
  useSpawner();
  const { script, ids } = endless();
  const running = sh(script).catch((error) => error.message);
  const [spawner, grandchild] = await ids();
  await sh("true");
  process.kill(spawner, "SIGKILL");
  expect(await running).toContain("has died");
  await ended(grandchild);
  expect(await sh("true")).toMatchObject({ code: 0 });
});

test("an idle spawner ends, and an occasional brief program needs none", async () => {
  const parentOf = async (options = {}) => Number((await sh("echo $PPID", options)).stdout);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  useSpawner();
  const spawner = await parentOf().finally(() => vi.runAllTimers().useRealTimers());
  await ended(spawner);
  const parents = await Promise.all(Array.from({ length: 6 }, () => parentOf({ brief: true })));
  expect([parents[0], parents[5] === process.pid]).toEqual([process.pid, false]);
});

test("the spawner and its programs end with a killed parent", async () => {
  const { script, ids } = endless();
  const code = `const { runProgram, useSpawner } = await import(process.argv[1]);
    useSpawner();
    await runProgram("sh", ["-c", process.argv[2]], { timeoutMs: 600_000 });`;
  const { execArgv } = sideEntry("platform", "spawner");
  const parent = spawn(process.execPath, [
    ...execArgv,
    "--input-type=module",
    "-e",
    code,
    packagePath("src/platform/process/run.ts"),
    script,
  ]);
  const started = await ids().finally(() => parent.kill("SIGKILL"));
  expect(await Promise.all(started.map(ended))).toEqual([true, true]);
});
