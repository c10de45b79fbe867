import * as z from "zod";
import { unrestricted } from "../access/index.ts";
import type { ApplicationRef } from "../api/index.ts";
import { Cluster, loadKubeconfig } from "../cluster/index.ts";
import { freezeOf, isUnderWay, jsonEqual, type JsonObject, TercetError } from "../model/index.ts";
import { sleep } from "../platform/index.ts";
import { type ApplicationsApi, directBackend, initiator, servicesFor } from "../service/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { objectOf, optionsOf, plain } from "./input.ts";
import type * as Public from "./public.d.ts";

const text = z.string().min(1).optional();
export const STORED = { kubeconfig: text, context: text, namespace: text, appNamespace: text };
const SELECTION = { ...STORED, names: z.array(z.string()).min(1).optional(), selector: text, project: text };
const positive = z.number().positive().optional();
const FREEZE = { ...SELECTION, reason: z.string(), durationMs: positive };
const ROLLBACK = { ...STORED, id: z.int().optional(), prune: z.boolean().optional(), timeoutMs: positive };

export async function withApplications<T>(
  { kubeconfig, context, namespace = "argocd" }: Public.StoredOptions,
  work: (applications: ApplicationsApi) => Promise<T>,
): Promise<T> {
  const cluster = new Cluster({ ...(await loadKubeconfig({ kubeconfig, context })), consent: async () => false });
  const caller = unrestricted(initiator()?.username ?? "");
  return work(servicesFor(directBackend(cluster, namespace), caller).applications).finally(() => cluster.close());
}

export function refOf(name: unknown, { appNamespace }: Public.StoredOptions): ApplicationRef {
  if (typeof name !== "string" || !name) throw new TercetError("Give the name of an Application in the cluster.");
  return { name, appNamespace };
}

async function selected(applications: ApplicationsApi, options: Public.SelectionOptions): Promise<ApplicationRef[]> {
  const { names, selector, project, appNamespace } = options;
  if (Boolean(names) === Boolean(selector ?? project))
    throw new TercetError("Give either names, or selector or project.");
  const all = names
    ? await Promise.all(names.map((name) => applications.get(refOf(name, options))))
    : (await applications.list({ selector, projects: project ? [project] : [], appNamespace })).items;
  if (all.length === 0) throw new TercetError("No application matches.");
  const staying = all.filter(({ metadata }) => names ?? !metadata.deletionTimestamp);
  return staying.map(({ metadata }) => ({ name: metadata.name, appNamespace: metadata.namespace }));
}

export const freeze: typeof Public.freeze = async (given) => {
  const options = optionsOf(given, FREEZE, "options for freeze");
  const { reason, durationMs } = options;
  const request = { reason, duration: durationMs === undefined ? undefined : `${Math.ceil(durationMs)}ms` };
  return withApplications(options, async (applications) => {
    const results: Public.Frozen[] = [];
    for (const ref of await selected(applications, options))
      results.push({ application: ref.name, reason, ...freezeOf(await applications.freeze(ref, request), 0) });
    return plain(results);
  });
};

export const unfreeze: typeof Public.unfreeze = async (given) => {
  const options = optionsOf(given, SELECTION, "options for unfreeze");
  return withApplications(options, async (applications) => {
    const refs = await selected(applications, options);
    for (const ref of refs) await applications.unfreeze(ref);
    return refs.map(({ name }) => name);
  });
};

const POLL_MS = 250;
const ROLLBACK_TIMEOUT_MS = 600_000;

export const rollback: typeof Public.rollback = async (name, given = {}) => {
  const options = optionsOf(given, ROLLBACK, "options for rollback");
  const [ref, { id, prune, timeoutMs = ROLLBACK_TIMEOUT_MS }] = [refOf(name, options), options];
  return withApplications(options, async (applications) => {
    const deadline = Date.now() + timeoutMs;
    const asked = await applications.rollbackAndHold(ref, { id, prune });
    const revisions = revisionsOf(asked.operation?.sync) ?? [];
    for (; Date.now() < deadline; await sleep(POLL_MS)) {
      const { operation, status } = await applications.get(ref);
      const state = status?.operationState;
      if (!state && !operation) throw new TercetError("The rollback was withdrawn before a controller started it.");
      if (!state || isUnderWay(state)) continue;
      if (!jsonEqual(state.operation, asked.operation))
        throw new TercetError("Another operation has replaced the rollback.");
      const phase = state.phase === "Succeeded" ? state.phase : "Failed";
      return { application: name, revisions, phase, message: state.message ?? "" };
    }
    // A request that no controller has taken must not run days later.
    await applications.terminate(ref);
    throw new TercetError(`The rollback of ${name} did not end in time, and is terminated. Is a controller running?`);
  });
};

export const checkEdit: typeof Public.checkEdit = async (name, edit, given = {}) => {
  const options = optionsOf(given, STORED, "options for checkEdit");
  const request =
    edit === "delete" ? { delete: true } : { application: objectOf(edit, "The Application") as JsonObject };
  const ref = refOf(name, options);
  return withApplications(options, async (applications) => (await applications.checkEdit(ref, request)).undone);
};
