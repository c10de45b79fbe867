import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { configMap } from "../../test/support/manifests.ts";
import { until } from "../../test/support/until.ts";
import { memoryOf, report, seconds } from "../measure.ts";
import { type Rig, withRig } from "../rig.ts";
import { intervalFor } from "../steps.ts";
import { automated, NAMESPACE, names } from "../workload.ts";

const FINALIZERS = ["resources-finalizer.argocd.argoproj.io"];

function applicationFor(name: string, repoURL: string) {
  const application = automated(name, repoURL, { namespace: NAMESPACE });
  return { ...application, metadata: { ...application.metadata, finalizers: FINALIZERS } };
}

function setFor(url: string) {
  const { metadata, spec } = applicationFor("{{path}}", url);
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "fleet", namespace: "argocd" },
    spec: { generators: [{ git: { repoURL: url, directories: [{ path: "*" }] } }], template: { metadata, spec } },
  };
}

const foldersOf = (apps: string[]) => Object.fromEntries(apps.map((name) => [`${name}/all.yaml`, [configMap(name)]]));

const writesOf = (rig: Rig, from: number) =>
  rig
    .requests()
    .slice(from)
    .filter(
      ({ resource, verb }) => resource === "applications" && ["create", "patch", "update", "delete"].includes(verb),
    );

/** One ApplicationSet, with an Application for each folder. */
export async function appset(count: number) {
  const apps = names(count);
  const floor = await withRig(async (rig) => {
    await rig.declare([]);
    // With their owner, as the set makes them: the garbage collector then has the same work.
    const {
      apiVersion,
      kind,
      metadata: { name, uid },
    } = await rig.create(setFor(rig.repository.url));
    const ownerReferences = [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
    const manifests = apps
      .map((each) => applicationFor(each, rig.repository.url))
      .map((each) => ({ ...each, metadata: { ...each.metadata, ownerReferences } }));
    return seconds(() => pLimit(16).map(manifests, rig.bareClient.create));
  });
  await withRig(async (rig) => {
    const { url } = rig.repository;
    rig.repository.commit(foldersOf(apps));
    await rig.declare([]);
    const server = await rig.serve(intervalFor(count));
    const set = setFor(url);
    const startedAt = Date.now();
    await rig.create(set);
    // Its status is written once, after the last of them.
    while ((await rig.get(set)).status?.resourcesCount !== count) await sleep(500);
    const time = ((writesOf(rig, 0).findLast(({ verb }) => verb === "create")?.at ?? Number.NaN) - startedAt) / 1000;
    report("floor: a bare client creates the Applications", floor, "s");
    report("generated", time, "s");
    report("", time / floor, "× the floor", 1.5);

    await rig.converged();
    await sleep(Math.max(10_000, count * 10));
    const resting = rig.requests().length;
    await sleep(35_000);
    const idle = rig.requests().slice(resting);
    const asked = idle.filter(({ verb, resource }) => verb !== "watch" && resource !== "leases");
    report("at rest for 35 s: requests but watches and leases", asked.length, "", 0);
    report("  memory, all processes", memoryOf(server.pid), "MiB");

    const before = rig.requests().length;
    rig.repository.commit(foldersOf(["added"]));
    await rig.patch(set, { metadata: { annotations: { "argocd.argoproj.io/application-set-refresh": "true" } } });
    report(
      "a folder added",
      await seconds(() => until("it is generated", () => rig.get(applicationFor("added", url)))),
      "s",
    );
    await until("the set has counted it", async () => (await rig.get(set)).status.resourcesCount === count + 1);
    // Each Application's own controller also notes the new commit in its status, which leaves the spec as it is.
    const generated = await rig.list("argoproj.io/v1alpha1", "Application", "argocd");
    const created = writesOf(rig, before).filter(({ verb }) => verb !== "patch").length;
    const events = await rig.list("v1", "Event", "argocd");
    const updated = events.filter(
      ({ involvedObject, reason }) => involvedObject.kind === set.kind && reason === "updated",
    );
    report("  Applications that the set wrote", created + updated.length, "", 1);
    report("  Applications in all", generated.length, "");
  });
}
