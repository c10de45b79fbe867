import { Counter, Gauge, Registry } from "prom-client";
import type { Application } from "../../model/index.ts";
import type { Verdict } from "../../notify/index.ts";

/** The series of notifications. Where none are set up there are none. */
export class NotificationMetrics {
  readonly #registry = new Registry();
  readonly #deliveries = new Counter(
    this.#family(
      "argocd_notifications_deliveries_total",
      "Attempts to deliver a notification.",
      "trigger",
      "service",
      "succeeded",
    ),
  );
  readonly #evaluations = new Counter(
    this.#family(
      "argocd_notifications_trigger_eval_total",
      "Evaluations of a trigger for a subscriber.",
      "name",
      "triggered",
    ),
  );
  readonly #faults = new Gauge(
    this.#family("tercet_app_notification_faults", "The NotificationWarnings of an application.", "namespace", "name"),
  );
  #isUsed = false;

  countDelivery({ trigger, service }: Verdict, succeeded: boolean): void {
    this.#deliveries.inc({ trigger, service, succeeded: String(succeeded) });
  }

  countEvaluations(verdicts: readonly Verdict[]): void {
    this.#isUsed = true;
    for (const { trigger, state } of verdicts)
      this.#evaluations.inc({ name: trigger, triggered: String(state !== "false") });
  }

  snapshot(led: () => readonly Application[]): Registry[] {
    if (!this.#isUsed) return [];
    this.#faults.reset();
    for (const {
      metadata: { namespace = "", name },
      status,
    } of led())
      for (const { type } of status?.conditions ?? [])
        if (type === "NotificationWarning") this.#faults.inc({ namespace, name });
    return [this.#registry];
  }

  #family(name: string, help: string, ...labelNames: string[]) {
    return { name, help, labelNames, registers: [this.#registry] };
  }
}
