import { once } from "node:events";
import { Cluster, type Connection } from "../../cluster/index.ts";
import { Controller, probeForSecondWriter, Replica } from "../../controller/index.ts";
import { IN_CLUSTER } from "../../model/index.ts";
import { stopSpawner, useSpawner } from "../../platform/index.ts";
import { createLogger, loadServer, Metrics } from "../../server/index.ts";
import { controllerBackend, loadInformant } from "../../service/index.ts";
import { watchForArgo } from "../../setup/index.ts";
import type { ServeFlags } from "./flags.ts";

/** Runs until the process is told to end, or until `relieved` aborts. */
export async function runController(
  flags: ServeFlags,
  connection: Connection,
  relieved?: AbortSignal,
): Promise<"ended" | "relieved"> {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const { namespace, interval: intervalMs, allowLocalRepos = false, readOnly } = flags;
  const log = createLogger({
    level: flags.logLevel,
    format: flags.logFormat ?? (process.stderr.isTTY ? "text" : "json"),
  });
  const replica = readOnly ? undefined : new Replica({ connection, namespace, leaseMs: flags.leaseDuration, log });
  const metrics = new Metrics({
    namespace,
    replica,
    applicationLabels: flags.metricsApplicationLabels,
    applicationConditions: flags.metricsApplicationConditions,
  });
  let argo: Awaited<ReturnType<typeof watchForArgo>> | undefined;
  let controller: Controller | undefined;
  const checkSoleWriter = (): void => {
    argo?.signal.throwIfAborted();
    controller?.applications.displaced.throwIfAborted();
  };
  const cluster: Cluster = new Cluster(connection, {
    log,
    readOnly,
    beforeWrite: checkSoleWriter,
    onRequest: (request) =>
      metrics.countRequest(request.server === cluster.server ? IN_CLUSTER.server : request.server, request),
  });
  try {
    if (!readOnly) argo = await watchForArgo(cluster, namespace, "serve with --read-only", log);
    checkSoleWriter();
    useSpawner();
    const loading = loadServer();
    controller = await Controller.start({
      cluster,
      namespace,
      intervalMs,
      allowLocalRepos,
      leadership: replica,
      isBesideSetController: argo?.hasSetController,
      notifications: {
        isArgoDeployed: () => argo?.hasNotificationsController() ?? false,
        informantFor: (started) => loadInformant(controllerBackend(started)),
      },
      onEvent: metrics.onEvent,
      log,
    });
    const { startServer } = await loading;
    checkSoleWriter();
    process.once("SIGTERM", end).once("SIGINT", end);
    const reasons = [ended.signal, relieved, argo?.signal, controller.applications.displaced];
    const stopping = AbortSignal.any(reasons.filter((signal) => signal !== undefined));
    const server = await startServer(controller, {
      ...flags.listen,
      insecure: flags.insecure,
      metrics,
      metricsListen: flags.metricsListen,
      log,
    });
    try {
      if (!readOnly) await probeForSecondWriter(controller, log, stopping);
      if (!stopping.aborted) {
        await replica?.join();
        const what = `the Applications in ${namespace} on ${cluster.server}${readOnly ? ", read-only" : ""}`;
        if (server.metricsUrl) log.info({}, `Metrics are at ${server.metricsUrl}/metrics`);
        log.info({}, `Watching ${what}, and listening on ${server.url}`);
      }
      if (!stopping.aborted) await once(stopping, "abort");
      log.info({}, relieved?.aborted ? "Argo CD's controller has stopped, so Tercet takes over" : "Stopping");
    } finally {
      await Promise.all([replica?.leave(), server.close()]);
    }
    checkSoleWriter();
  } finally {
    await controller?.stop();
    cluster.close();
    await stopSpawner();
    // A listener that is left would swallow the signal while the next run starts.
    if (relieved) process.off("SIGTERM", end).off("SIGINT", end);
  }
  return ended.signal.aborted ? "ended" : "relieved";
}
