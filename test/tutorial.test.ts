import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { packagePath } from "../src/platform/index.ts";
import { scratchHome, tercet } from "./support/cli.ts";
import { scratch, writeFiles } from "./support/scratch.ts";

const PAGES = ["docs/tutorial.md", "docs/incident.md"];
const END = "--- the step has ended ---";

/** A command must succeed, unless its comment gives another exit code. */
const checked = (commands) =>
  commands.replace(/^(.*?) +# exits with (\d)$/gm, "code=0; $1 || code=$$?; [ $$code = $2 ]");
const patternOf = (line) =>
  new RegExp(
    `^${line
      .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
      .replace(/ +/g, " +")
      .replaceAll("…", ".*")}$`,
    "m",
  );

test.for(PAGES)("the commands of %s run, and print what it shows", { timeout: 400_000 }, async (path) => {
  const page = readFileSync(packagePath(path), "utf8");
  const steps = [...page.matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)\n```)?/gms)];
  const [home, bin] = [scratchHome(), scratch()];
  writeFiles(home, { ".gitconfig": "[user]\nname = Reader\nemail = reader@example.invalid\n" });
  symlinkSync(inject("bundle").path, join(bin, "tercet"));
  const script = ["set -e; exec 2>&1", ...steps.map(([, commands]) => `${checked(commands)}echo "${END}"`)].join("\n");
  const { PATH, KUBEBUILDER_ASSETS, GOGC } = process.env;
  const env = { PATH: bin + delimiter + PATH, KUBEBUILDER_ASSETS, GOGC, HOME: home };
  const shell = spawn("bash", ["-c", script], { cwd: scratch(), env, detached: true });
  onTestFinished(async () => {
    try {
      process.kill(-Number(shell.pid), "SIGKILL");
    } catch {
      // The page has stopped all that it started.
    }
    if (shell.exitCode !== 0) await tercet(["sandbox", "down"], { home });
  });
  let output = "";
  shell.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  const ended = once(shell.stdout, "end");
  const [code] = await once(shell, "exit");
  expect(code, output).toBe(0);
  await ended;

  const printed = output.split(END);
  expect([steps.length, printed.length - 1]).toEqual(Array(2).fill(page.match(/^```sh$/gm).length));
  for (const [index, [, , shown]] of steps.entries())
    for (const line of shown?.split("\n") ?? []) expect(printed[index]).toMatch(patternOf(line));
});
