import * as z from "zod";
import { Cluster, loadKubeconfig } from "../cluster/index.ts";
import { Termination } from "../engine/index.ts";
import {
  type Application,
  checkApplication,
  hasMultipleSources,
  sourcesOf,
  type SyncView,
  TercetError,
  type Warning,
} from "../model/index.ts";
import { operationFor, Session } from "../service/index.ts";
import { objectOf, optionsOf, plain } from "./input.ts";
import type * as Public from "./public.d.ts";

// An unset variable must not quietly stand for the default cluster or revision.
const text = z.string().min(1).optional();
const flag = z.boolean().optional();
const TARGET = { kubeconfig: text, context: text, namespace: text, revision: text, local: text, allowExec: flag };
const COMPARE = { ...TARGET, explain: flag };
const SYNC = {
  ...TARGET,
  prune: flag,
  allowEmpty: flag,
  confirm: flag,
  dryRun: flag,
  regenerate: flag,
  wait: flag,
  timeoutMs: z.number().positive().optional(),
  signal: z.instanceof(AbortSignal).optional(),
};

interface Target {
  readonly application: Application;
  readonly revisions: readonly string[] | undefined;
  /** What the manifest's check has tolerated. */
  readonly tolerated: readonly Warning[];
}

function targetOf(manifest: Public.Manifest, { revision, local }: Public.TargetOptions): Target {
  const { application, problems } = checkApplication(objectOf(manifest, "The Application"));
  const messages = problems.map(({ message }) => message);
  if (!application) throw new TercetError(["The Application is not valid.", ...messages].join("\n"));
  if (revision !== undefined && local !== undefined) throw new TercetError("Give revision or local, not both.");
  if (revision !== undefined && sourcesOf(application.spec).length > 1) {
    throw new TercetError("The application has several sources. In place of revision, set each one's targetRevision.");
  }
  return {
    application,
    revisions: revision === undefined ? undefined : [revision],
    tolerated: messages.map((message) => ({ type: "SpecWarning", message })),
  };
}

async function withSession<T>(
  { application, revisions }: Target,
  { kubeconfig, context, namespace = "argocd", local: localDir, allowExec = false }: Public.TargetOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const cluster = new Cluster({ ...(await loadKubeconfig({ kubeconfig, context })), consent: async () => allowExec });
  try {
    const session = await Session.open(application, { cluster, namespace, revisions, localDir });
    return await work(session).finally(() => session.close());
  } finally {
    cluster.close();
  }
}

export const compare: typeof Public.compare = async (manifest, given = {}) => {
  const options = optionsOf(given, COMPARE, "options for compare");
  const target = targetOf(manifest, options);
  const report = await withSession(target, options, (session) => session.diff({ explain: options.explain }));
  return plain({ ...report, warnings: [...target.tolerated, ...report.warnings] });
};

/** The engine takes any other reason for an abort as a pause, from which nobody here could resume. */
async function terminatedBy<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const termination = new AbortController();
  const terminate = (): void => termination.abort(new Termination("The sync was aborted"));
  if (signal?.aborted) terminate();
  signal?.addEventListener("abort", terminate);
  return work(termination.signal).finally(() => signal?.removeEventListener("abort", terminate));
}

export const sync: typeof Public.sync = async (manifest, given = {}) => {
  const options = optionsOf(given, SYNC, "options for sync");
  const { prune, allowEmpty, dryRun, regenerate, confirm: deletionApproved, wait, timeoutMs } = options;
  const target = targetOf(manifest, options);
  const { spec, metadata } = target.application;
  const operation = operationFor(spec, { prune, allowEmpty, dryRun, regenerate, revisions: target.revisions });
  const warnings = [...target.tolerated];
  let view: (() => SyncView) | undefined;
  const result = await withSession(target, options, (session) =>
    terminatedBy(options.signal, (signal) =>
      session.sync(operation, {
        wait,
        timeoutMs,
        deletionApproved,
        signal,
        onWarnings: (found) => warnings.push(...found),
        onUnsaved: (warning) => warnings.push(warning),
        onProgress: (latest) => (view = latest),
      }),
    ),
  );
  const { phase, message = "", syncResult } = result;
  if (phase === "Error") throw new TercetError(message);
  return plain({
    application: metadata.name,
    revision: syncResult?.revisions?.[0] ?? syncResult?.revision ?? "",
    revisions: hasMultipleSources(spec) ? syncResult?.revisions : undefined,
    phase: phase === "Succeeded" ? phase : "Failed",
    message,
    waves: view?.().waves.map(({ phase, wave = 0, tasks }) => ({ phase, wave, tasks })) ?? [],
    warnings,
  });
};
