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

const CONTROLLER_NAME = /controller|operator|injector|autoscaler|webhook|^manager$/i;
const MANY_HEALS = 3;

function isHealedOften({ status }: Application, key: ObjectKey): boolean {
  const { autoHealAttemptsCount = 0, resources = [] } = status?.operationState?.operation?.sync ?? {};
  const isCovered =
    resources.length === 0 || resources.some(({ kind, name }) => kind === key.kind && name === key.name);
  return isCovered && autoHealAttemptsCount >= MANY_HEALS;
}

/** One write by a script or a dashboard is a hotfix. It takes a controller, or a change that keeps coming back. */
function contestedIn(application: Application, resource: ResourceReport): FieldReport[] {
  const keepsWriting = (manager: string): boolean =>
    !BY_HAND.some((tool) => matchesGlob(tool, manager)) &&
    (CONTROLLER_NAME.test(manager) || isHealedOften(application, resource));
  return resource.fields.filter(
    ({ reason, detail, manager }) =>
      reason === "drifted" && (detail === "autoscaled" || (manager !== undefined && keepsWriting(manager))),
  );
}

/** Whether a fight is all that keeps an object OutOfSync. */
export function isOnlyContested(application: Application, resource: ResourceReport): boolean {
  const contested = contestedIn(application, resource).length;
  return contested > 0 && contested === differencesOf(resource).length;
}

const MOST_FIELDS = 3;
const bothValues = ({ label, desired, live }: FieldReport): string =>
  `${label} is ${shownValue(desired)} in Git, and ${shownValue(live)} in the cluster.`;

export function fightOver(application: Application, resource: ResourceReport): Finding[] {
  const fields = contestedIn(application, resource);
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
