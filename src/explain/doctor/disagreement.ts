import type { Finding } from "../../api/index.ts";
import {
  type Application,
  automationOf,
  describeKey,
  differencesOf,
  type DiffReport,
  type FieldReport,
  type HealthStatus,
  isAutoscaled,
  isCrd,
  isRespelt,
  keyId,
  keyOfStatus,
  type ObjectKey,
  type ResourceReport,
  type ResourceStatus,
  withoutStop,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { appCommand, named, shownValue, stepsOf } from "../../why/index.ts";
import { statusOwner } from "./stored.ts";

const storedOutOfSync = ({ status }: Application): ResourceStatus[] =>
  (status?.resources ?? []).filter((each) => each.status === "OutOfSync");

const BUILT_IN_GROUP = /^(?:[a-z]*|(?:networking|rbac\.authorization|storage|admissionregistration)\.k8s\.io)$/;

/** Argo CD knows no defaults or merge keys for these lists, so it trips over what others put inside one. */
const isInOpaqueList = ({ group }: ObjectKey, { path }: FieldReport): boolean =>
  BUILT_IN_GROUP.test(group)
    ? /^\/spec\/volumeClaimTemplates\/\d+\/(?:apiVersion|kind)$/.test(path)
    : /^\/(?!metadata\/).*\/\d+(?:\/|$)/.test(path);

/** Argo CD also drops the empty values of the fields whose types it knows, such as `labels: {}`. */
const isDroppedByBoth = ({ group }: ObjectKey, { path, live }: FieldReport): boolean =>
  live === undefined && (BUILT_IN_GROUP.test(group) || path.startsWith("/metadata/"));

/** The likeliest reason that Argo CD sees a difference in an object that a sync would leave as it is. */
function likelyCause(stored: ResourceStatus, resource: ResourceReport | undefined, diff: DiffReport): string {
  const key = keyOfStatus(stored);
  if (!resource) {
    if (!stored.requiresPruning) return "Tercet does not find it in Git";
    return isCrd(key)
      ? "Tercet never prunes a CRD"
      : "it is gone, or was made by another controller, so nothing is pruned";
  }
  const { fields } = resource;
  const unknown = diff.warnings.flatMap(({ object, path }) => (object && keyId(object) === keyId(key) && path) || []);
  if (unknown.length > 0) return `the server drops the unknown field ${someOf(unknown)}`;
  const labelsOf = (test: (field: FieldReport) => boolean): string =>
    someOf(fields.filter(test).map(({ label }) => label));
  const generated = labelsOf(({ reason }) => reason === "generated");
  if (generated) return `the chart makes up ${generated} anew at each render, and Tercet keeps the first value`;
  const isFilledIn = (field: FieldReport): boolean =>
    field.reason !== "ignored" && field.desired === undefined && isInOpaqueList(key, field);
  const added = fields.find(isFilledIn);
  if (added) return `${added.manager ?? "the server"} has filled in ${labelsOf(isFilledIn)}, which a sync leaves alone`;
  const respelt = fields.find((field) => isRespelt(field) && !isDroppedByBoth(key, field));
  if (respelt) {
    const { label, desired, live } = respelt;
    return `Git has ${shownValue(desired)} for ${label}, which the server ${live === undefined ? "leaves out" : `stores as ${shownValue(live)}`}`;
  }
  const isAggregated = key.kind === "ClusterRole" && fields.some(({ path }) => path.startsWith("/rules"));
  return isAggregated
    ? "the control plane fills in its rules"
    : "no field that Git sets differs, so the status may be out of date";
}

/** Where the stored status says OutOfSync of what a sync would not change. `diff` explains every field. */
export function falseOutOfSync(application: Application, diff: DiffReport, homeNamespace: string): Finding[] {
  if (application.status?.sync?.status !== "OutOfSync") return [];
  const resources = new Map(diff.resources.map((each) => [keyId(each), each]));
  const unseen = diff.warnings.some(({ type }) => type === "UnseenResourceWarning");
  const wrong = storedOutOfSync(application).filter((stored) => {
    const resource = resources.get(keyId(keyOfStatus(stored)));
    return resource ? resource.status === "Synced" : !unseen;
  });
  const isUnlisted = storedOutOfSync(application).length === 0 && diff.status === "Synced";
  if (wrong.length === 0 && !isUnlisted) return [];
  const causes = wrong.map((stored) => {
    const key = keyOfStatus(stored);
    return `${describeKey(key)}: ${likelyCause(stored, resources.get(keyId(key)), diff)}.`;
  });
  const what =
    diff.status === "Synced"
      ? "a sync would change nothing"
      : `a sync would not change ${someOf(wrong.map(keyOfStatus).map(named))}`;
  return [
    {
      severity: "problem",
      check: "false-out-of-sync",
      message: `${statusOwner(application)} says OutOfSync, but ${what}.`,
      details: causes,
      fix: "Tercet needs no change. To quiet Argo CD, write the field in Git as the cluster has it, or ignore it.",
      command: diffCommand(application, homeNamespace),
    },
  ];
}

const diffCommand = (application: Application, homeNamespace: string): string =>
  appCommand({ application, homeNamespace }, "diff", "--explain");

/** The objects that Tercet would write or prune, though the stored status does not ask for that. */
export function unexpectedChanges(application: Application, diff: DiffReport): ResourceReport[] {
  const { sync: { status: stored } = {}, resources: listed = [] } = application.status ?? {};
  if (!stored || (stored === "OutOfSync" && listed.length === 0) || diff.status === "Synced") return [];
  const toPrune = new Map(
    storedOutOfSync(application).map((each) => [keyId(keyOfStatus(each)), Boolean(each.requiresPruning)]),
  );
  // An object that Argo CD would only change is no licence to prune it, nor the other way round.
  const isKnown = (each: ResourceReport): boolean => toPrune.get(keyId(each)) === (each.action === "prune");
  const isHeld = (resource: ResourceReport): boolean => {
    const differences = differencesOf(resource);
    return differences.length > 0 && differences.every(isAutoscaled);
  };
  // What cannot be read from this machine may be readable to the controller, which would then prune.
  return diff.resources
    .map((each): ResourceReport => (each.blocker?.cause === "uncertain" ? { ...each, action: "prune" } : each))
    .filter((each) => ["create", "update", "prune"].includes(each.action) && !isKnown(each) && !isHeld(each));
}

export function wouldChange(
  application: Application,
  changes: readonly ResourceReport[],
  homeNamespace: string,
): Finding[] {
  if (changes.length === 0) return [];
  const automation = automationOf(application.spec);
  const atOnce = automation && changes.some(({ action }) => action !== "prune" || automation.prune);
  const stored = application.status?.sync?.status;
  const stands = stored === "Synced" ? "says Synced" : "does not list these differences";
  const says = stored === "Unknown" ? "has no verdict on it" : stands;
  const deeds = (["prune", "update", "create"] as const).flatMap((action) => {
    const names = changes.filter((each) => each.action === action).map(named);
    return names.length > 0 ? `${action} ${someOf(names)}` : [];
  });
  const differences = changes.map((each) => ({ ...each, fields: differencesOf(each) }));
  const unconfirmed = changes.find((each) => each.unconfirmed)?.unconfirmed;
  return [
    {
      severity: atOnce ? "blocker" : "problem",
      check: "would-change",
      message: `${statusOwner(application)} ${says}, but ${atOnce ? "Tercet's automated sync" : "a sync by Tercet"} would ${deeds.join("; ")}.`,
      details: [
        ...stepsOf(differences).map(({ text }) => text),
        ...changes.flatMap((each) => (each.message ? `${describeKey(each)}: ${each.message}` : [])),
        ...(unconfirmed ? [`The server has not confirmed this: ${withoutStop(unconfirmed)}.`] : []),
      ],
      fix: `If a refresh does not settle it, make Git and the cluster agree${atOnce ? ", or turn automated sync off for the move" : ""}.`,
      command: diffCommand(application, homeNamespace),
    },
  ];
}

/** What the stored status complains of, and Tercet does not find. An error's text may quote a tool's arguments, and is left out. */
export function unsharedComplaints(
  application: Application,
  sync: DiffReport["status"],
  health: HealthStatus,
): Finding[] {
  const { conditions = [], health: stored } = application.status ?? {};
  const error = conditions.find(({ type }) => /^(?:Comparison|InvalidSpec|Unknown)Error$/.test(type));
  const findings: Finding[] = [];
  if (error && sync !== "Unknown")
    findings.push({
      severity: "problem",
      check: "comparison",
      message: `${statusOwner(application)} reports ${error.type}, which keeps it from syncing. Tercet can compare it, and finds it ${sync}.`,
      fix: "Read the error in status.conditions.",
    });
  if (stored?.status === "Degraded" && health === "Healthy")
    findings.push({
      severity: "problem",
      check: "health",
      message: `${statusOwner(application)} says Degraded, and Tercet finds it Healthy. Tercet may lack a health rule for the object at fault.`,
      fix: "Look that object up, and add a health script for its kind to argocd-cm.",
    });
  return findings;
}
