import { hashJson, type JsonObject, TercetError } from "../../../model/index.ts";
import { readArchive } from "../../archive.ts";
import { childOf, joinWithin } from "../../paths.ts";
import { Job } from "../../render/job.ts";
import { Scratch } from "../../scratch.ts";
import { noteCiphertext } from "../../sops/guard.ts";
import { copyChart } from "../helm/chart.ts";

import { ChartSurvey } from "../helm/survey.ts";
import { keysLike, type Place, valuesLike } from "./references.ts";

/** Removes a field under every casing, and gives its value. */
function take(object: JsonObject, name: string): string {
  const value = valuesLike(object, name).findLast((item) => typeof item === "string" || typeof item === "number");
  for (const key of keysLike(object, name)) delete object[key];
  return String(value ?? "");
}

/** Puts a chart of `helmCharts` where Kustomize looks for it, and removes the fields with which it would fetch it. */
export async function addChart(
  checkout: { job: Job; scratch: Scratch; survey: ChartSurvey; charts: string[] },
  chart: JsonObject,
  globals: readonly JsonObject[],
  place: Place,
  file: string,
): Promise<void> {
  const { job, scratch, survey } = checkout;
  const [name, repository, version] = [take(chart, "name"), take(chart, "repo"), take(chart, "version")];
  const what = `${file}: the chart "${name}"`;
  if (valuesLike(chart, "releaseName").some((release) => typeof release === "string" && release.startsWith("-"))) {
    throw new TercetError(`${what} has a releaseName that starts with "-". Rename it.`);
  }
  const home = globals.map((settings) => take(settings, "chartHome")).findLast(Boolean) ?? "charts";
  for (const settings of globals) {
    // Helm would load plugins and credentials from there.
    take(settings, "configHome");
    settings.chartHome = home;
  }
  const homePath = joinWithin(place.directory, home, what);
  const versioned = repository && version ? `${name}-${version}/${name}` : name;
  const vendored = await place.files.find(joinWithin(homePath, versioned, what));
  // Kustomize makes paths from the name, so it gets one that is plain and unique.
  chart.name = `${name.replace(/[^\w-]/g, "_")}-${hashJson([name, repository, version]).slice(0, 8)}`;
  const folder = childOf(place.mount, joinWithin(homePath, chart.name, what));
  checkout.charts.push(folder);
  if (vendored?.entry.type === "directory")
    return copyChart({ job, files: place.files, directory: vendored.path, folder, survey });
  if (!repository)
    throw new TercetError(`${what} is not in ${home}, and has no repo. Add the chart, or give its repo.`);

  const archive = await job.remoteChart(repository, name, version);
  for await (const { type, path, content } of readArchive(archive, what, job.limits)) {
    if (type !== "file") continue;
    const inner = path.slice(path.indexOf("/") + 1);
    noteCiphertext(content, path, job.ciphertext);
    await survey.addFile(inner, content);
    // An archive must not replace a kustomization that has been checked.
    if (!scratch.has(childOf(folder, inner))) await scratch.write(childOf(folder, inner), content);
  }
}
