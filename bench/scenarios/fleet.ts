import { setTimeout as sleep } from "node:timers/promises";
import { isWrite } from "../../test/support/audit.ts";
import { cpuOf, median, memoryOf, report, seconds } from "../measure.ts";
import { floorOf, type Rig, withRig } from "../rig.ts";
import { commit, firstSync, healing, intervalFor } from "../steps.ts";
import { automated, filesOf, names, objectsOf } from "../workload.ts";

const OWN_RESOURCES = ["applications", "events", "leases"];

async function listing(rig: Rig, url: string) {
  const { data } = await rig.get("/api/v1/namespaces/argocd/secrets/argocd-initial-admin-secret");
  const login = await fetch(`${url}/api/v1/session`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ username: "admin", password: atob(data.password) }),
  });
  const headers = { authorization: `Bearer ${((await login.json()) as { token: string }).token}` };
  const read = async (path: string) => {
    const reply = await fetch(url + path, { headers });
    if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
    await reply.arrayBuffer();
  };
  for (const [what, path] of [
    ["the whole application list, median of 9", "/api/v1/applications"],
    ["a page of 100, problems first, median of 9", "/api/tercet/v1/applications?limit=100&sort=problems"],
  ]) {
    const times = [];
    for (let round = 0; round < 9; round++) times.push(await seconds(() => read(path)));
    report(what, median(times) * 1000, "ms");
  }
}

async function restart(rig: Rig, count: number) {
  const before = rig.requests().length;
  const { url, pid, startedAt } = await rig.serve(intervalFor(count));
  const compared = async () => {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    const sum = (name: string) =>
      [...metrics.matchAll(new RegExp(`^${name}\\b.* (\\d+)$`, "gm"))].reduce((all, [, n]) => all + Number(n), 0);
    return sum("argocd_app_reconcile_count") >= count && sum("workqueue_depth") === 0;
  };
  do await sleep(Math.max(500, count / 4));
  while (!(await compared()));
  const requests = rig.requests().slice(before);
  report("restart: all compared again", (Date.now() - startedAt) / 1000, "s");
  report("  processor time", cpuOf(pid), "s");
  report("  requests", requests.length, "");
  const writes = requests.filter((each) => isWrite(each) && !OWN_RESOURCES.includes(each.resource ?? ""));
  report("  writes to managed objects", writes.length, "", 0);
}

/** Measures the floor, and then declares the applications in a new cluster. */
async function withFleet<T>(apps: string[], use: (rig: Rig, floor: number) => Promise<T>) {
  const floor = await floorOf(apps.flatMap((name) => objectsOf(name)));
  return withRig(async (rig) => {
    rig.repository.commit(filesOf(apps));
    await rig.declare(apps.map((name) => automated(name, rig.repository.url)));
    return use(rig, floor);
  });
}

/**
 * Applications of five objects each, in one repository. A shared machine's speed may change between a floor and its
 * sync, so the first sync is judged by the median of some `rounds`.
 */
export async function fleet(count: number, rounds: number) {
  const apps = names(count);
  const ratios: number[] = [];
  for (let round = 1; round < rounds; round++)
    ratios.push((await withFleet(apps, (rig, floor) => firstSync(rig, count, floor))).timesFloor);
  await withFleet(apps, async (rig, floor) => {
    const server = await firstSync(rig, count, floor);
    report(`first sync, median of ${rounds}`, median([...ratios, server.timesFloor]), "× the floor", 2.5);

    // The events of a rush are written after it.
    await sleep(Math.max(10_000, count * 10));
    const [before, cpu] = [rig.requests().length, cpuOf(server.pid)];
    await sleep(35_000);
    const idle = rig.requests().slice(before);
    const asked = idle.filter(({ verb, resource }) => verb !== "watch" && resource !== "leases");
    report("at rest for 35 s: requests but watches and leases", asked.length, "", 0);
    report("  processor time", cpuOf(server.pid) - cpu, "s");
    report("  memory, all processes", memoryOf(server.pid), "MiB", Math.max(110, (35 * count) / 1000));

    await healing(rig, apps.slice(0, 15), 3);
    const last = apps[count - 1];
    await commit(rig, { application: last, file: `${last}/all.yaml`, part: last }, floor, 0.02);
    await listing(rig, server.url);
    await server.stop();
    await restart(rig, count);
  });
}
