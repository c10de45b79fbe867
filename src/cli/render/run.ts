import { setTimeout as sleep } from "node:timers/promises";
import type { ApplicationRef } from "../../api/index.ts";
import { type Cluster, NoClusterError } from "../../cluster/index.ts";
import {
  type Application,
  isSecret,
  type KubeObject,
  keyOf,
  maskIn,
  messageOf,
  parseJson,
  stringifyJson,
  toYaml,
} from "../../model/index.ts";
import type { Session } from "../../service/index.ts";
import { withClient } from "../client/client.ts";
import { applicationInFile, onServer, openSession, refOf, userCluster, withSession } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import type { TargetFlags } from "../flags/target.ts";
import { note, warn } from "../output/terminal.ts";
import { revisionChoice } from "../revisions.ts";

export interface RenderFlags extends TargetFlags {
  /** Only `app manifests` has it. */
  readonly source?: "git" | "live";
  readonly output: "yaml" | "json";
}

type Manifests = Awaited<ReturnType<Session["manifests"]>>;

/** A render does without a cluster, so it does not wait long for one. */
const PATIENCE_MS = 3000;

/** The user's cluster, if there is one and it answers. */
export async function optionalCluster(flags: ClusterFlags): Promise<Cluster | undefined> {
  let cluster: Cluster | undefined;
  try {
    cluster = await userCluster(flags);
    const version = await Promise.race([cluster.version(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    if (version === undefined) throw new Error(`The cluster at ${cluster.server} does not answer.`);
    return cluster;
  } catch (error) {
    cluster?.close();
    if (!cluster && (flags.kubeconfig !== undefined || flags.context !== undefined)) throw error;
    if (!(error instanceof NoClusterError)) {
      warn(`${messageOf(error)}\nRendering without the cluster's settings, version and kinds.`);
    }
    return undefined;
  }
}

async function manifestsOf(application: Application, flags: RenderFlags): Promise<Manifests> {
  const cluster = await optionalCluster(flags);
  try {
    const session = await openSession(application, flags, cluster);
    return await session.manifests().finally(() => session.close());
  } finally {
    cluster?.close();
  }
}

function throughApi(ref: ApplicationRef, flags: RenderFlags): Promise<Manifests> {
  return withClient(flags, async ({ applications }) => {
    const texts =
      flags.source === "live"
        ? (await applications.managedResources(ref)).items.map(({ liveState }) => liveState)
        : (await applications.manifests(ref, revisionChoice((await applications.get(ref)).spec, flags))).manifests;
    return { objects: texts.flatMap((text) => (parseJson(text) as KubeObject | null) ?? []), warnings: [] };
  });
}

async function manifestsFor(name: string | undefined, flags: RenderFlags): Promise<Manifests> {
  const application = await applicationInFile(name, flags.file);
  if (application) return manifestsOf(application, flags);
  const ref = flags.source === "live" ? refOf(name ?? "", flags) : onServer(name, flags);
  return ref ? throughApi(ref, flags) : withSession(name, flags, (session) => session.manifests());
}

export async function render(name: string | undefined, flags: RenderFlags): Promise<void> {
  const { objects, warnings } = await manifestsFor(name, flags);
  for (const { message } of warnings) warn(message);
  if (objects.some((object) => isSecret(keyOf(object)) && object.data)) {
    note("Secret values are masked, so the Secrets in this output cannot be applied.");
  }
  if (objects.some((object) => !isSecret(keyOf(object)) && maskIn(object) !== undefined))
    note("Passwords in URLs and other secret values are masked, so do not apply this output.");
  process.stdout.write(flags.output === "json" ? `${stringifyJson(objects, 2)}\n` : objects.map(toYaml).join("---\n"));
}
