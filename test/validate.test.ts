import { expect, test } from "vitest";
import { tercet } from "./support/cli.ts";
import { scratch } from "./support/scratch.ts";

const app = (source = "") => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
spec:
  project: default
  destination: {name: in-cluster}
  source:
    repoURL: https://git.example.com/shop
    path: .
${source}`;
const project = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: a}\n";

test("passes an Application with a warning, unless it is strict", async () => {
  const input = app("    targetRevison: main\n");
  const { code, stdout } = await tercet(["validate", "-f", "-"], { input });
  expect(code).toBe(0);
  expect(stdout).toMatch(/^standard input:11: warning: .*Did you mean "targetRevision"\?/);
  expect((await tercet(["validate", "--strict", "-f", "-"], { input })).code).toBe(1);
});

test("reports every file and document, with the line", async () => {
  const cwd = scratch({
    "good.yaml": `${project}---\n${app()}`,
    "second.yaml": `${app()}---\n${app("    plugin: []\n")}`,
    "tab.yaml": app("\tchart: a\n"),
    "none.yaml": project,
  });
  const { code, stdout } = await tercet(["validate", "-f", "good.yaml", "second.yaml", "tab.yaml", "none.yaml"], {
    cwd,
  });
  expect(code).toBe(1);
  expect(stdout).toContain("good.yaml: 1 valid Application\n");
  expect(stdout).toContain("second.yaml:22: error: spec.source.plugin must be a map");
  expect(stdout).toContain("tab.yaml:11: error: this line is indented with a tab");
  expect(stdout).toContain("none.yaml:1: error: no document");
});

test("exits with 2 for a file that it cannot read", async () => {
  const { code, stderr } = await tercet(["validate", "-f", "absent.yaml"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Cannot read absent.yaml")]);
});
