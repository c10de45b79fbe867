import { setImmediate as nextTurn } from "node:timers/promises";
import { Counter, Gauge, Registry } from "prom-client";
import type { Controller } from "../../controller/index.ts";
import {
  type Application,
  applicationKey,
  automationOf,
  displayUrl,
  freezeOf,
  normalizeUrl,
  type OperationState,
  rollbackOf,
  sourcesOf,
} from "../../model/index.ts";
import { isSkipped } from "../../policy/index.ts";

/** What adds series for every application, and so has to be asked for. */
export interface MetricsChoices {
  /** The keys of the labels for `argocd_app_labels`. */
  readonly applicationLabels?: readonly string[];
  /** The types of the conditions for `argocd_app_condition`. */
  readonly applicationConditions?: readonly string[];
}

interface SyncTally {
  readonly phase: string;
  readonly dryRun: boolean;
  count: number;
  seconds: number;
}

type Labels = Record<string, string>;

const APPLICATIONS_AT_ONCE = 500;
const HELP_AND_TYPE = /^#.*\n#.*/;

const APP = ["namespace", "name", "project"];
const INFO = ["sync_status", "health_status", "autosync_enabled", "repo", "dest_server", "dest_namespace", "operation"];

const labelName = (key: string): string => `label_${key.replace(/\W/g, "_")}`;

function infoOf(application: Application): Labels {
  const { metadata, spec, status, operation } = application;
  return {
    sync_status: status?.sync?.status ?? "Unknown",
    health_status: status?.health?.status ?? "Unknown",
    autosync_enabled: String(Boolean(automationOf(spec))),
    repo: normalizeUrl(displayUrl(sourcesOf(spec)[0]?.repoURL ?? "")),
    dest_namespace: spec.destination?.namespace ?? "",
    operation: metadata.deletionTimestamp ? "delete" : operation?.sync ? "sync" : "",
  };
}

function familiesIn(registry: Registry, labelKeys: readonly string[]) {
  const family = (name: string, help: string, labels: readonly string[] = []) => ({
    name,
    help,
    labelNames: [...new Set([...APP, ...labels])],
    registers: [registry],
  });
  return {
    info: new Gauge(family("argocd_app_info", "The state of each application.", INFO)),
    labels: new Gauge(family("argocd_app_labels", "Chosen labels of each application.", labelKeys.map(labelName))),
    conditions: new Gauge(family("argocd_app_condition", "Conditions of the chosen types.", ["condition"])),
    orphans: new Gauge(family("argocd_app_orphaned_resources_count", "Objects of no application in its namespace.")),
    conflicts: new Gauge(family("tercet_field_conflicts", "Fields that Git and another manager both set.")),
    held: new Gauge(family("tercet_app_held", "1 while it is frozen, rolled back or paused.", ["reason"])),
    syncs: new Counter(family("argocd_app_sync_total", "Finished syncs.", ["dest_server", "phase", "dry_run"])),
    seconds: new Counter(family("argocd_app_sync_duration_seconds_total", "Time in finished syncs.", ["dest_server"])),
  };
}

/** The series of each application. They are made anew for each scrape, so none outlives it or takes memory between. */
export class ApplicationMetrics {
  readonly #choices: MetricsChoices;
  readonly #tallies = new Map<string, SyncTally[]>();

  constructor(choices: MetricsChoices) {
    this.#choices = choices;
  }

  countSync(application: Application, { phase, operation, startedAt, finishedAt }: OperationState): void {
    const [key, dryRun] = [applicationKey(application), Boolean(operation.sync?.dryRun)];
    const tallies = this.#tallies.get(key) ?? [];
    const tally = tallies.find((each) => each.phase === phase && each.dryRun === dryRun);
    const seconds = Math.max(0, (Date.parse(finishedAt ?? "") - Date.parse(startedAt)) / 1000) || 0;
    if (tally) Object.assign(tally, { count: tally.count + 1, seconds: tally.seconds + seconds });
    else this.#tallies.set(key, [...tallies, { phase, dryRun, count: 1, seconds }]);
  }

  forget(key: string): void {
    this.#tallies.delete(key);
  }

  /** In Prometheus's text format. A registry writes all its series in one go, so each gets only a few applications. */
  async text(controller: Controller): Promise<string> {
    const { led } = controller;
    const families: string[] = [];
    for (let at = 0; at === 0 || at < led.length; at += APPLICATIONS_AT_ONCE) {
      const registry = this.#snapshot(controller, led.slice(at, at + APPLICATIONS_AT_ONCE));
      for (const [index, { name }] of registry.getMetricsAsArray().entries()) {
        const text = await registry.getSingleMetricAsString(name);
        families[index] = at === 0 ? text : families[index] + text.replace(HELP_AND_TYPE, "");
      }
      await nextTurn();
    }
    return `${families.join("\n\n")}\n\n`;
  }

  #snapshot(controller: Controller, applications: readonly Application[]): Registry {
    const { applicationLabels = [], applicationConditions = [] } = this.#choices;
    const registry = new Registry();
    const families = familiesIn(registry, applicationLabels);
    for (const application of applications) {
      const { metadata, spec, status } = application;
      const app = { namespace: metadata.namespace ?? "", name: metadata.name, project: spec.project ?? "" };
      const destined = { ...app, dest_server: controller.serverOf(application) };
      families.info.set({ ...destined, ...infoOf(application) }, 1);
      const chosen = applicationLabels.map((key) => [labelName(key), metadata.labels?.[key] ?? ""]);
      if (chosen.length > 0) families.labels.set({ ...app, ...Object.fromEntries(chosen) }, 1);
      for (const { type } of status?.conditions ?? []) {
        if (applicationConditions.includes(type)) families.conditions.inc({ ...app, condition: type });
        if (type === "FieldConflictWarning") families.conflicts.inc(app);
      }
      const held = {
        frozen: freezeOf(application),
        "rolled-back": rollbackOf(application),
        paused: isSkipped(application),
      };
      for (const [reason, holds] of Object.entries(held)) if (holds) families.held.set({ ...app, reason }, 1);
      const orphans = controller.orphansOf(application).length;
      if (orphans > 0) families.orphans.set(app, orphans);
      for (const { phase, dryRun, count, seconds } of this.#tallies.get(applicationKey(application)) ?? []) {
        families.syncs.inc({ ...destined, phase, dry_run: String(dryRun) }, count);
        families.seconds.inc(destined, seconds);
      }
    }
    return registry;
  }
}
