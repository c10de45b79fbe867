import type { Finding } from "../../api/index.ts";
import { HAND_TOOLS } from "../../diff/index.ts";
import {
  type Application,
  automationOf,
  describeKey,
  differencesOf,
  type FieldReport,
  keyOfStatus,
  matchesGlob,
  mergedEntry,
  type ObjectKey,
  type ResourceReport,
  toYaml,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { named, shownValue } from "../../why/index.ts";

/** Argo CD's server writes what someone edits in its UI. */
const BY_HAND = [...HAND_TOOLS, "argocd-server", "k9s"];

/** A program, and not a person, has overwritten what Git says. */
const isContested = ({ reason, detail, manager }: FieldReport): boolean =>
  reason === "drifted" &&
  (detail === "autoscaled" || (manager !== undefined && !BY_HAND.some((tool) => matchesGlob(tool, manager))));

/** Whether a fight is all that keeps an object OutOfSync. */
export function isOnlyContested(resource: ResourceReport): boolean {
  const differences = differencesOf(resource);
  return differences.length > 0 && differences.every(isContested);
}

const MOST_FIELDS = 3;
const bothValues = ({ label, desired, live }: FieldReport): string =>
  `${label} is ${shownValue(desired)} in Git, and ${shownValue(live)} in the cluster.`;

export function fightOver(application: Application, resource: ResourceReport): Finding[] {
  const fields = resource.fields.filter(isContested);
  if (fields.length === 0) return [];
  const writers = new Set(
    fields.map(({ detail, manager = "" }) => (detail === "autoscaled" ? "an autoscaler" : manager)),
  );
  const outcome = automationOf(application.spec)?.selfHeal ? "Self-heal keeps undoing that" : "Each sync undoes that";
  const entries = fields.flatMap(({ ignoreEntry }) => ignoreEntry ?? []);
  return [
    {
      severity: "problem",
      check: "field-fight",
      message: `${describeKey(resource)}: ${[...writers].join(" and ")} sets ${someOf(fields.map(({ label }) => label))}, and so does Git. ${outcome}.`,
      details: fields.slice(0, MOST_FIELDS).map(bothValues),
      fix: "Remove the field from Git, or add this to the Application's spec.",
      snippet: toYaml({ ignoreDifferences: [mergedEntry(entries)] }),
    },
  ];
}

/** Git and an autoscaler both set the replicas, and agree only for now. */
export const dormantFight = (key: ObjectKey): Finding => ({
  severity: "problem",
  check: "field-fight",
  message: `${describeKey(key)}: Git sets spec.replicas, and an autoscaler targets it. They will differ as soon as it scales.`,
  fix: "Remove replicas from Git.",
});

const MANY_HEALS = 3;
const RECENT_MS = 60 * 60_000;

/** Between two rounds of a fight nothing differs, and only Argo CD's count of self-heals tells of it. */
export function repeatedHeals({ status }: Application, now: number): Finding[] {
  const { operation, startedAt = "" } = status?.operationState ?? {};
  const { autoHealAttemptsCount: count = 0, resources = [] } = operation?.sync ?? {};
  if (count < MANY_HEALS || !(now - Date.parse(startedAt) < RECENT_MS)) return [];
  const what = someOf(resources.map(keyOfStatus).map(named)) || "it";
  return [
    {
      severity: "problem",
      check: "field-fight",
      message: `Self-heal has synced ${what} ${count} times in a row, last at ${startedAt}. Something keeps changing it back.`,
      fix: "Run this again while it is OutOfSync, to learn the field and its writer.",
    },
  ];
}
