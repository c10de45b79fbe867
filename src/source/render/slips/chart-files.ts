import { posix } from "node:path";
import type { WalkedFile } from "../files.ts";
import type { Job } from "../job.ts";
import { childOf } from "../../paths.ts";
import { isNearName } from "./names.ts";

/** What Helm reads of a chart, and does without in silence. Folders named `crd` or `chart` have uses of their own. */
const PARTS: Readonly<Record<string, (name: string) => boolean>> = {
  "values.yaml": (name) => isNearName(name, "values.yaml"),
  templates: (name) => isNearName(name, "templates"),
  crds: (name) => name.toLowerCase() === "crds",
  charts: (name) => name.toLowerCase() === "charts",
};
const IN_CHART = /^((?:charts\/[^/]+\/)*)([^/]+)(.*)$/s;

/** Notes the parts of a chart and its subcharts that have nearly the right name. The corrected render gets them renamed. */
export function noteMisnamedInChart(job: Job, directory: string, files: readonly WalkedFile[]): WalkedFile[] {
  const partsOf = (name: string): string[] => IN_CHART.exec(name)?.slice(1) ?? [];
  const present = new Set(files.map(({ name }) => partsOf(name).slice(0, 2).join("")));
  const named = job.input.source.helm?.valueFiles?.map((file) => posix.basename(file)) ?? [];
  return files.map((file) => {
    const [chart = "", part = "", below = ""] = partsOf(file.name);
    const meant = Object.keys(PARTS).find(
      (each) => !present.has(chart + each) && each.includes(".") === (below === "") && PARTS[each]?.(part),
    );
    if (!meant || (chart === "" && named.includes(part))) return file;
    const message = `"${childOf(directory, chart + part)}" is not read by Helm. Rename it to ${meant}.`;
    return job.nearMiss(message) ? { ...file, name: chart + meant + below } : file;
  });
}
