import { unlessStatus } from "../../../cluster/index.ts";
import { isNamespace, TercetError } from "../../../model/index.ts";
import type { Task } from "../../../sync/index.ts";
import { persist } from "../../live/persist.ts";
import { NAMESPACES } from "../../../home/index.ts";
import type { Run } from "../run.ts";

/** The destination namespace, if `CreateNamespace=true` has to create it: it is missing, and no task writes it. */
export async function namespaceToCreate(run: Run, tasks: readonly Task[]): Promise<string | undefined> {
  const { application, cluster } = run.context;
  const name = application.spec.destination.namespace;
  if (!name || !run.syncOptions.includes("CreateNamespace=true")) return undefined;
  const vouches = (task: Task): boolean =>
    isNamespace(task.key) ? task.key.name === name : task.key.namespace === name && Boolean(run.targetOf(task)?.live);
  if (tasks.some(vouches)) return undefined;
  const ref = { type: NAMESPACES, namespace: "", name };
  // Credentials that may not read the namespace were made for one that exists.
  const exists = async (): Promise<boolean> =>
    (await cluster.cachedBriefly(`namespace ${name}`, () => cluster.get(ref)).then(Boolean, unlessStatus(403))) ?? true;
  if (await persist(exists, run.options.signal)) return undefined;
  const refusal = run.context.forbidden?.({ group: "", kind: "Namespace", namespace: "", name });
  if (refusal) throw new TercetError(`CreateNamespace=true would create the Namespace ${name}: ${refusal}`);
  return name;
}

/** It is not tracked, so it is never pruned. */
export async function createNamespace({ context, options }: Run, name: string): Promise<void> {
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
  await persist(() => context.cluster.create(NAMESPACES, "", namespace).catch(unlessStatus(409)), options.signal);
}
