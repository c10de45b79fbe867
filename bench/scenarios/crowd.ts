// Heavy inputs beside a small application, which must hardly notice them.
import { setTimeout as sleep } from "node:timers/promises";
import { dump } from "js-yaml";
import { configMap } from "../../test/support/manifests.ts";
import { until } from "../../test/support/until.ts";
import { median, peakMemoryOf, report, seconds } from "../measure.ts";
import { type Rig, withRig } from "../rig.ts";
import { holds, refresh } from "../steps.ts";
import { automated, names, objectsOf } from "../workload.ts";

/** ConfigMaps of 50 KB in short lines, which is what a parser finds hardest. */
function manifestsOf(megabytes: number) {
  const data = Object.fromEntries(names(1000, "key").map((key) => [key, key.padEnd(38, "x")]));
  const one = dump(configMap("NAME", data));
  return names(megabytes * 20, "large").map((name) => one.replace("NAME", name));
}

/** The seconds from a commit to the neighbour until the cluster has it. */
async function neighboursCommit(rig: Rig) {
  const value = `at ${Date.now()}`;
  rig.repository.commit({ "neighbour/all.yaml": objectsOf("neighbour", value) });
  await refresh(rig, "neighbour");
  return seconds(() => holds(rig, "neighbour", value));
}

/** So many applications that only compare these files, beside one that syncs a commit every two seconds. */
const beside = (what: string, count: number, files: Record<string, string>) =>
  withRig(async (rig) => {
    const { url } = rig.repository;
    rig.repository.commit({ ...files, "neighbour/all.yaml": objectsOf("neighbour") });
    await rig.declare([automated("neighbour", url)]);
    const { pid } = await rig.serve("180s");
    await rig.converged();
    const [alone, crowded]: number[][] = [[], []];
    for (let round = 0; round < 5; round++) alone.push(await sleep(1000).then(() => neighboursCommit(rig)));

    const startedAt = Date.now();
    await rig.createAll(names(count, "heavy").map((name) => automated(name, url, { path: "heavy", syncPolicy: {} })));
    const verdicts = async () =>
      (await rig.list("argoproj.io/v1alpha1", "Application", "argocd")).map(({ status }) => status?.sync?.status);
    await until(
      "all are compared",
      async () => {
        await sleep(2000);
        crowded.push(await neighboursCommit(rig));
        return (await verdicts()).every(Boolean);
      },
      900,
    );
    report(`${count} applications on ${what}: all compared`, (Date.now() - startedAt) / 1000, "s");
    report("  refused or failed", (await verdicts()).filter((each) => each === "Unknown").length, "", 0);
    report("  peak memory of the main process", peakMemoryOf(pid), "MiB");
    report("  a neighbour's commit alone, median of 5", median(alone), "s");
    report(`  meanwhile, median of ${crowded.length}`, median(crowded) / median(alone), "× that", 5);
    report("  at worst", Math.max(...crowded) / median(alone), "× that");
  });

export async function crowd() {
  await beside("a file of 56 MB", 8, { "heavy/all.yaml": manifestsOf(56).join("---\n") });
  const templates = manifestsOf(5).map((text, index) => [`heavy/templates/${index}.yaml`, text]);
  await beside("a chart of 5 MB", 50, {
    "heavy/Chart.yaml": "apiVersion: v2\nname: heavy\nversion: 1.0.0\n",
    ...Object.fromEntries(templates),
  });
}
