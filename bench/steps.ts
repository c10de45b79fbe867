// The measurements that several scenarios make. Each takes its limit, where the scenario has a target.
import { setTimeout as sleep } from "node:timers/promises";
import { cpuOf, median, memoryOf, peakMemoryOf, report, seconds } from "./measure.ts";
import type { Rig } from "./rig.ts";
import { automated, flags, objectsOf, placed } from "./workload.ts";

export async function holds(rig: Rig, part: string, value: string) {
  const giveUpAt = Date.now() + 120_000;
  while ((await rig.get(placed(flags(part)))).data.key !== value) {
    if (Date.now() > giveUpAt) throw new Error(`${part} never came to hold ${value}.`);
    await sleep(10);
  }
}

/** Short, so that a poll falls into the time at rest. A large fleet has the default. */
export const intervalFor = (count: number) => (count > 1000 ? "180s" : "30s");

/** From the start of the process to the last write of a status. */
export async function firstSync(rig: Rig, count: number, floor: number) {
  const server = await rig.serve(intervalFor(count));
  const time = ((await rig.converged()) - server.startedAt) / 1000;
  report("floor: a bare client creates the objects", floor, "s");
  report("first sync", time, "s");
  report("", time / floor, "× the floor");
  report("  time for each application", (time * 1000) / count, "ms");
  report("  processor time for each application", (cpuOf(server.pid) * 1000) / count, "ms");
  report("  requests for each application", rig.requests().length / count, "");
  report("  peak memory of the main process", peakMemoryOf(server.pid), "MiB");
  return { ...server, timesFloor: time / floor };
}

export async function restingMemory({ pid }: { pid: number }) {
  await sleep(45_000);
  report("memory 45 s later, all processes", memoryOf(pid), "MiB");
}

export async function healing(rig: Rig, parts: string[], limit?: number) {
  const [times, ratios]: number[][] = [[], []];
  for (const part of parts) {
    const write = await seconds(() => rig.patch(placed(flags(part)), { data: { key: "drifted" } }));
    const heal = await seconds(() => holds(rig, part, "value"));
    times.push(heal * 1000);
    // The check itself looks only every 10 ms, so a faster write is no fair measure.
    ratios.push(heal / Math.max(write, 0.02));
    await sleep(300);
  }
  report(`drift healed, median of ${parts.length}`, median(times), "ms");
  report("", median(ratios), "× one write", limit);
}

export const refresh = (rig: Rig, application: string) =>
  rig.patch(automated(application, ""), { metadata: { annotations: { "argocd.argoproj.io/refresh": "normal" } } });

export async function commit(
  rig: Rig,
  { application, file, part }: Record<"application" | "file" | "part", string>,
  floor: number,
  limit?: number,
) {
  rig.repository.commit({ [file]: objectsOf(part, "new") });
  await refresh(rig, application);
  const time = await seconds(() => holds(rig, part, "new"));
  report("a commit to one object applied", time, "s");
  report("", time / floor, "× the floor", limit);
}
