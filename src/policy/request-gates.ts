import { localFilesViolation } from "../access/index.ts";
import { RequestRefused } from "../api/index.ts";
import { automationOf, type Operation, sourcesOf, timestamp, writeWindow } from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { unmetDependency } from "./dependencies.ts";
import { closedWindowFor } from "./gates.ts";
import type { Situation } from "./situation.ts";

/** A sync or a rollback that someone asks for. */
export interface RequestedSync extends Pick<Situation, "application" | "project" | "now" | "find"> {
  readonly operation: Operation;
  /** It runs in the user's own process, or is handed to the controller with a kubeconfig or by a server. */
  readonly via: "process" | "kubeconfig" | "server";
  readonly forbidsReplace?: boolean;
  /** A rollback that automation will leave in place. */
  readonly holds?: boolean;
  /** A working tree stands in for Git. */
  readonly isLocal?: boolean;
}

type Gate = (request: RequestedSync) => RequestRefused | false | undefined;

const TURN_OFF = "which would undo it. Change Git instead, or first set syncPolicy.automated.enabled to false.";

const cannot = ({ application }: RequestedSync, why: string): RequestRefused =>
  new RequestRefused("state", `Cannot sync ${application.metadata.name}: ${why}`);

/** Argo CD's server refuses a dry run too. With a kubeconfig, the caller could make one anyway. */
const closedWindow: Gate = (request) => {
  const { operation, via, now } = request;
  const binds = via === "server" || !operation.sync?.dryRun;
  const closed = binds && closedWindowFor(request, { operation, startedAt: timestamp(now) });
  return closed && new RequestRefused("denied", `Cannot sync: blocked by sync window. ${writeWindow(closed.window)}`);
};

/** The controller waits for other applications. A command cannot, so it refuses to start. */
const dependency: Gate = ({ application, operation, find }) => {
  const unmet = find && !operation.sync?.dryRun && unmetDependency(application, find);
  return (
    unmet && new RequestRefused("state", unmet.cycle ? unmet.message : `The sync cannot start: it is ${unmet.message}.`)
  );
};

const deleting: Gate = (request) =>
  Boolean(request.application.metadata.deletionTimestamp) && cannot(request, "the application is being deleted.");

const busy: Gate = (request) =>
  request.application.operation &&
  cannot(request, "another operation is already in progress. Wait for it, or terminate it.");

const undoneByAutomation: Gate = (request) => {
  const [{ spec }, { sync = {} }] = [request.application, request.operation];
  if (!automationOf(spec) || sync.dryRun || request.holds) return undefined;
  const targets = sourcesOf(spec).map(({ targetRevision }) => targetRevision || "HEAD");
  const other = revisionsOf(sync)?.find((revision, index) => revision && revision !== targets[index]);
  const what = other
    ? `${other} is not the target revision`
    : Boolean(sync.manifests?.length) && "these are local manifests";
  return what !== false && cannot(request, `${what}, and automated sync is on, ${TURN_OFF}`);
};

const unsigned: Gate = ({ application, operation, project, isLocal }) => {
  const isUnsigned = isLocal || Boolean(operation.sync?.manifests?.length);
  const violation = isUnsigned && project && localFilesViolation(project, sourcesOf(application.spec));
  return violation ? new RequestRefused("state", violation) : undefined;
};

const replace: Gate = ({ operation, forbidsReplace }) =>
  forbidsReplace &&
  operation.sync?.syncOptions?.includes("Replace=true") &&
  new RequestRefused(
    "state",
    "A sync with Replace=true is turned off by server.sync.replace.allowed in argocd-cmd-params-cm. Sync without that option.",
  );

/** The first that objects is the reason. */
const IN_PROCESS = [unsigned, closedWindow, dependency];
const FOR_CONTROLLER = [unsigned, closedWindow, deleting, busy, undoneByAutomation, replace];

/** Throws unless the sync may start now. What holds back an automated one is in gates.ts. */
export function checkSyncRequest(request: RequestedSync): void {
  for (const gate of request.via === "process" ? IN_PROCESS : FOR_CONTROLLER) {
    const refusal = gate(request);
    if (refusal) throw refusal;
  }
}
