// Each scene does something real, and then reports what it reads back from the cluster.
import {
  type Application,
  type DiffReport,
  formatDuration,
  type KubeObject,
  managedIn,
  numberAt,
  objectsAt,
  shortRevisions,
  stringAt,
  type SyncView,
  TercetError,
} from "../model/index.ts";
import { storedView } from "../sync/index.ts";
import { diffText, labelled } from "../views/index.ts";
import type { Narrator } from "./narrator.ts";
import { addRegions } from "./regions.ts";
import { SHOP, type Shop } from "./shop.ts";

/** Long enough for a self-heal to strike, if one were coming. */
const TRUCE_MS = 3000;

function verify(holds: boolean, claim: string): void {
  if (!holds) throw new TercetError(`The demo expected that ${claim}, but the cluster says otherwise.`);
}

const imageOf = (workload: KubeObject | undefined): string | undefined =>
  stringAt(objectsAt(workload, "spec", "template", "spec", "containers")[0], "image");

const syncOf = ({ status }: Application): SyncView =>
  status?.operationState
    ? storedView(status.operationState, status.resources ?? [])
    : { attempt: 0, waves: [], message: "comparing" };

async function deploy(shop: Shop, narrator: Narrator): Promise<string> {
  await narrator.scene("Deploy from Git");
  const revision = await shop.repository.commit("Open the shop");
  await narrator.say("Git holds a small shop. A migration must run first, and then the rest follows in waves.");
  await shop.createApplication();
  const progress = await narrator.screen.showSync();
  let latest: SyncView | undefined;
  const show = (application: Application): void => {
    const view = syncOf(application);
    progress.update(() => view);
    latest = view;
  };
  const { status } = await shop.untilSettled(revision, show).finally(() => progress.close(latest));
  await narrator.confirm(
    `${SHOP} is Synced and Healthy at ${shortRevisions([revision])}: ${managedIn(status).length} objects.`,
  );
  return revision;
}

async function heal(shop: Shop, narrator: Narrator, revision: string): Promise<void> {
  await narrator.scene("Undo a hand edit");
  const image = async (): Promise<string | undefined> => imageOf(await shop.get("Deployment", "web"));
  const [inGit, value] = [await image(), "nginx:latest"];
  await narrator.say(`Someone bypasses Git, and changes the image of web from ${inGit} to ${value}.`);
  await shop.editByHand("Deployment", "web", [
    { op: "replace", path: "/spec/template/spec/containers/0/image", value },
  ]);
  const editedAt = Date.now();
  await shop.until("the image is healed", async () => (await image()) === inGit);
  await narrator.confirm(`Tercet put ${inGit} back after ${formatDuration(Date.now() - editedAt)}.`);
  await shop.untilSettled(revision);
}

/** The server's many defaults would bury the two fields that the scene is about. */
const settingsOnly = (report: DiffReport): DiffReport => ({
  ...report,
  resources: report.resources.map((resource) => ({
    ...resource,
    fields: resource.kind === "ConfigMap" ? resource.fields : [],
  })),
});

async function dropField(shop: Shop, narrator: Narrator): Promise<void> {
  await narrator.scene("Delete what Git dropped, and nothing else");
  await shop.editByHand("ConfigMap", "settings", { data: { debug: "on" } });
  await shop.repository.edit("shop/settings.yaml", /^ +banner:.*\n/m, "");
  await narrator.say(
    "A colleague adds debug to the live settings, and we remove banner from the file. Now both are in the cluster and " +
      "not in Git. A third state tells them apart: what was last applied.",
  );
  const report = settingsOnly(await shop.diffLocal());
  await narrator.quote((style) => diffText(report, style, { explain: true, now: Date.now() }));
  const revision = await shop.release("End the winter sale");
  const settings = await shop.get("ConfigMap", "settings");
  verify(stringAt(settings, "data", "banner") === undefined, "banner is deleted");
  verify(stringAt(settings, "data", "debug") === "on", "debug stays");
  await narrator.confirm(`Committed ${shortRevisions([revision])}. The cluster has lost banner, and kept debug.`);
}

async function autoscale(shop: Shop, narrator: Narrator): Promise<void> {
  await narrator.scene("Make peace with an autoscaler");
  const replicas = async (): Promise<number | undefined> =>
    numberAt(await shop.get("Deployment", "web"), "spec", "replicas");
  const conflict = async (): Promise<string | undefined> =>
    (await shop.application()).status?.conditions?.find(({ type }) => type === "FieldConflictWarning")?.message;
  const most = numberAt(await shop.get("HorizontalPodAutoscaler", "web"), "spec", "maxReplicas");
  await narrator.say(
    `Git says that web has ${await replicas()} replicas. Then the customers arrive (simulated CPU load).`,
  );
  const load = { metadata: { annotations: { "tercet.dev/simulate-cpu": "900m" } } };
  for (const { metadata } of await shop.pods("web")) await shop.editByHand("Pod", metadata.name ?? "", load);
  await shop.until("the autoscaler scales up", async () => (await replicas()) === most);
  const generation = async (): Promise<number | undefined> =>
    (await shop.get("Deployment", "web"))?.metadata.generation;
  const scaled = await generation();
  await narrator.confirm(`Kubernetes' own autoscaler has scaled web to ${most}.`);

  const warning = await shop.until("the application has a FieldConflictWarning", conflict);
  await shop.wait(TRUCE_MS);
  // Any write to the spec raises the generation, even one that the autoscaler has undone since.
  verify((await generation()) === scaled, "self-heal leaves the replicas alone");
  await narrator.confirm("Self-heal has not scaled it back. Instead, the Application says how to end the dispute:");
  await narrator.quote((style) => labelled("FieldConflictWarning: ", "yellow", warning, style).join("\n"));

  const serving = await shop.pods("web");
  await shop.repository.edit("shop/web.yaml", /^ {2}replicas:.*\n/m, "");
  const revision = await shop.release("Leave replicas to the autoscaler");
  await shop.until("the warning is gone", async () => !(await conflict()));
  // Lost pods would show a dip that the autoscaler has since made good.
  const left = new Set((await shop.pods("web")).map(({ metadata }) => metadata.uid));
  const lost = serving.filter(({ metadata }) => !metadata.deletionTimestamp && !left.has(metadata.uid));
  verify((await replicas()) === most && lost.length === 0, `web keeps its ${most} pods`);
  await narrator.confirm(
    `Committed ${shortRevisions([revision])}, without replicas. ${SHOP} is Synced and Healthy, and web still has ${most}.`,
  );
}

export async function tour(shop: Shop, narrator: Narrator): Promise<void> {
  const revision = await deploy(shop, narrator);
  await heal(shop, narrator, revision);
  await dropField(shop, narrator);
  await autoscale(shop, narrator);
  await addRegions(shop, narrator);
}
