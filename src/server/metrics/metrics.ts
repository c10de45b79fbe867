import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { RequestInfo } from "../../cluster/index.ts";
import type { Controller, ControllerEvent, Replica } from "../../controller/index.ts";
import { attempt } from "../../model/index.ts";
import { ApplicationMetrics, type MetricsChoices } from "./applications.ts";
import { clusterMetrics } from "./clusters.ts";
import { NotificationMetrics } from "./notifications.ts";
import { RepositoryMetrics } from "./repositories.ts";
import { requestLabels } from "./request-labels.ts";
import { SetMetrics } from "./sets.ts";

export interface MetricsOptions extends MetricsChoices {
  /** The home namespace. */
  readonly namespace?: string;
  readonly replica?: Replica;
}

const REQUEST = ["namespace", "server", "verb", "resource_kind", "response_code", "dry_run"];
const QUEUE = "app_reconciliation_queue";

/** Under Argo CD's names, so that its dashboards and alerts keep working. Give `onEvent` to the controller. */
export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  readonly #options: MetricsOptions;
  readonly #applications: ApplicationMetrics;
  readonly #repositories = new RepositoryMetrics();
  readonly #sets = new SetMetrics();
  readonly #notifications = new NotificationMetrics();
  readonly #registry = new Registry();
  readonly #passes = new Histogram({
    ...this.#family("argocd_app_reconcile", "The seconds that a pass took.", "namespace", "dest_server"),
    buckets: [0.25, 0.5, 1, 2, 4, 8, 16],
  });
  readonly #requests = new Counter(this.#family("argocd_app_k8s_request_total", "Requests to Kubernetes.", ...REQUEST));
  readonly #queue = new Gauge(this.#family("tercet_queue_depth", "Applications with a pass waiting or running."));
  readonly #workqueue = new Gauge(this.#family("workqueue_depth", "The same as tercet_queue_depth.", "name"));
  readonly #shards = new Gauge(this.#family("tercet_shards_led", "The shards that this replica leads, out of 64."));

  constructor(options: MetricsOptions = {}) {
    this.#options = options;
    this.#applications = new ApplicationMetrics(options);
    // The default precision would wake an idle process a hundred times a second.
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 250 });
  }

  readonly onEvent = (event: ControllerEvent): void => {
    if (event.type === "gitRequest") this.#repositories.countRequest(event.request);
    else if (event.type === "renderStarted") this.#repositories.countPending(event.repoURLs, 1);
    else if (event.type === "renderEnded") this.#repositories.countPending(event.repoURLs, -1);
    else if (event.type === "syncEnded" && !event.byFreeze)
      this.#applications.countSync(event.application, event.state);
    else if (event.type === "released") this.#applications.forget(event.key);
    else if (event.type === "setPassEnded") this.#sets.countPass(event.set, event.ms);
    else if (event.type === "setReleased") this.#sets.forget(event.key);
    else if (event.type === "notified") this.#notifications.countDelivery(event.verdict, event.succeeded);
    else if (event.type === "triggersEvaluated") this.#notifications.countEvaluations(event.verdicts);
    else if (event.type === "passEnded") {
      const { namespace = "" } = event.application.metadata;
      this.#passes.observe({ namespace, dest_server: event.server }, event.ms / 1000);
    }
  };

  countRequest(server: string, request: RequestInfo): void {
    this.#requests.inc({ namespace: this.#options.namespace ?? "", server, ...requestLabels(request) });
  }

  /** In Prometheus's text format. */
  async scrape(controller: Controller): Promise<string> {
    const { queueDepth } = controller;
    this.#queue.set(queueDepth);
    this.#workqueue.set({ name: QUEUE }, queueDepth);
    this.#shards.set(this.#options.replica?.shardCount ?? 0);
    this.#repositories.forgetIdle(Date.now());
    const applications = await this.#applications.text(controller);
    // Settings that cannot be read are just when the other series are needed.
    const clusters = clusterMetrics(attempt(() => controller.clusters()) ?? [], Date.now());
    const sets = this.#sets.snapshot(controller.sets.led);
    const notifications = this.#notifications.snapshot(() => controller.led);
    const others = Registry.merge([...sets, ...notifications, clusters, this.#repositories.registry, this.#registry]);
    return applications + (await others.metrics());
  }

  #family(name: string, help: string, ...labelNames: string[]) {
    return { name, help, labelNames, registers: [this.#registry] };
  }
}
