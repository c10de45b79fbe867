import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { findProgram } from "../../src/platform/index.ts";
import { highestMatch, isRange } from "../../src/source/fetch/version-range.ts";
import { scratch } from "../support/scratch.ts";

const versions =
  "0.0.0 0.0.3 0.0.4 0.1.0 0.1.5 0.2.0 1.0.0-rc.1 1.0.0 1.2.0-beta.2 1.2.0-beta.11 1.2.0 v1.2.3 1.2.9+build 1.3 1.4.7 2.0.0-0 2.0.0 2.1.0 10.0.0 11.0.0-rc.1".split(
    " ",
  );
const bounds = [
  "*",
  "0",
  "0.0",
  "0.0.0",
  "0.0.3",
  "0.1",
  "1",
  "1.x",
  "1.2",
  "1.2.*",
  "v1.2.3",
  "1.2.0-beta.3",
  "1.2-0",
  "2.X.1",
];
const ranges = [
  ...["", "=", "!=", ">", ">=", "=>", "<", "<=", "=<", "~", "~>", "^"].flatMap((operator) =>
    bounds.map((bound) => operator + bound),
  ),
  ">= 1.2, < 2",
  ">=1.0.0-0 <2.0.0",
  "1.2 - 1.4",
  "^0.1 || 2.x, != 2.1.0",
  "*-0",
];

test("every range allows the versions that Helm's does", async () => {
  const chart = scratch({
    "Chart.yaml": { apiVersion: "v2", name: "ranges", version: "1.0.0" },
    "values.yaml": { ranges, versions },
    "templates/all.yaml":
      "{{ range $r := .Values.ranges }}\n# allows{{ range $.Values.versions }}{{ if semverCompare $r . }} {{ . }}{{ end }}{{ end }};{{ end }}\nkind: None\n",
  });
  const { stdout } = await promisify(execFile)(findProgram("helm"), ["template", chart], { env: { HOME: chart } });
  const helms = [...stdout.matchAll(/# allows ?(.*);/g)].map(([, allowed], index) => `${ranges[index]}: ${allowed}`);
  expect(
    ranges.map((range) => `${range}: ${versions.filter((version) => highestMatch(range, [version])).join(" ")}`),
  ).toEqual(helms);
});

test("picks the highest, as it is written, and skips what is no version", () => {
  expect(highestMatch("<1.2.9", ["latest", ...versions])).toBe("v1.2.3");
  expect(highestMatch("<1.2.0-rc", versions)).toBe("1.2.0-beta.11");
  expect(highestMatch("main", versions)).toBeUndefined();
});

test("tells a range from a version and a branch", () => {
  expect(["1.2", "v1", "1.2.3-rc.1", "main", "", "release-1.x", "1.x", "*", "> 1"].filter(isRange)).toEqual([
    "1.x",
    "*",
    "> 1",
  ]);
});
