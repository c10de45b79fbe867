import { once } from "node:events";
import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { Cluster, loadKubeconfig } from "../cluster/index.ts";
import { Controller } from "../controller/index.ts";
import { ensurePrograms, type Log, type OnProgress, programsFolder, silentLog } from "../platform/index.ts";
import { type ControlPlane, startSandbox } from "../sandbox/index.ts";
import { createLogger, firstPassword, loadServer, Metrics } from "../server/index.ts";
import { installCrds } from "../setup/index.ts";
import { encryptedSecret } from "./encrypted-secret.ts";
import { Narrator, type Screen } from "./narrator.ts";
import { addNeighbours } from "./neighbours.ts";
import { suggestNextSteps } from "./next-steps.ts";
import { Repository } from "./repository.ts";
import { HOME, Shop } from "./shop.ts";
import { tour } from "./tour.ts";

export interface DemoOptions {
  readonly screen: Screen;
  readonly onProgress: OnProgress;
  /** Whether it stays up after the tour, until the signal aborts. */
  readonly stay: boolean;
  /** The command line that runs this very Tercet. */
  readonly tercet: readonly string[];
  readonly signal: AbortSignal;
}

type Defer = (cleanUp: () => unknown) => void;

/** The user's commits come with no webhook, and should not wait long. */
const INTERVAL_MS = 3000;

/** Mirrors of a repository that is about to vanish do not belong in the user's cache. Its programs stay in reach. */
function moveCache(cache: string): void {
  process.env.PATH = [process.env.PATH, programsFolder()].join(delimiter);
  process.env.XDG_CACHE_HOME = cache;
}

async function startTercet(sandbox: ControlPlane, log: Log, defer: Defer): Promise<{ cluster: Cluster; url: string }> {
  const cluster = new Cluster(await loadKubeconfig({ kubeconfig: sandbox.kubeconfig }));
  defer(() => cluster.close());
  await installCrds(cluster, HOME);
  const metrics = new Metrics({ namespace: HOME });
  const options = { cluster, namespace: HOME, intervalMs: INTERVAL_MS, allowLocalRepos: true };
  const controller = await Controller.start({ ...options, onEvent: metrics.onEvent, log });
  defer(() => controller.stop());
  const server = await (await loadServer()).startServer(controller, { host: "127.0.0.1", port: 0, metrics });
  defer(() => server.close());
  return { cluster, url: server.url };
}

async function play(dir: string, options: DemoOptions, defer: Defer): Promise<void> {
  const { screen, onProgress, stay, tercet } = options;
  const repository = await Repository.create(join(dir, "repository"));
  const { kubectl } = await ensurePrograms(["kubectl"], onProgress, options.signal);
  const sandbox = await startSandbox({ dir: join(dir, "cluster"), onProgress, signal: options.signal });
  defer(() => sandbox.stop());
  const signal = AbortSignal.any([options.signal, sandbox.failed]);
  const cache = join(dir, "cache");
  moveCache(cache);

  onProgress("Starting Tercet's controller");
  // Silent while the narrator speaks.
  const log = { ...silentLog };
  const { cluster, url } = await startTercet(sandbox, log, defer);
  const narrator = new Narrator(screen, signal);
  await narrator.heading("Tercet keeps a Kubernetes cluster equal to Git, and says why each field differs.");
  await narrator.say(`This is a real Kubernetes ${await cluster.version()} control plane. Only its node is simulated.`);
  const shop = new Shop(cluster, repository, signal);
  await tour(shop, narrator);
  await encryptedSecret(cluster, shop, narrator);
  if (!stay) return;

  await addNeighbours(shop, narrator);
  const password = await firstPassword(cluster, HOME);
  const paths = { dir, cache, kubectl, repository: repository.dir, kubeconfig: sandbox.kubeconfig };
  await suggestNextSteps(narrator, { ...paths, tercet, url, password });
  const logger = createLogger({ level: "info", format: "text" });
  for (const level of ["info", "warn", "error"] as const) log[level] = logger[level].bind(logger);
  if (!signal.aborted) await once(signal, "abort");
  signal.throwIfAborted();
}

/** Gives the tour on a sandbox of its own, and leaves nothing behind but the installed programs. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const dir = await mkdtemp(resolve(tmpdir(), "tercet-demo-"));
  // On exit, so that it also follows a crash, and the last write of whatever was stopped.
  process.once("exit", () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  const cleanUps: (() => unknown)[] = [];
  try {
    await play(dir, options, (cleanUp) => cleanUps.unshift(cleanUp));
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
