import { RequestRefused, type ApplicationRef } from "../../api/index.ts";
import { isStatus } from "../../cluster/index.ts";
import { type Origin, readCopies, type SavedBundle } from "../../home/index.ts";
import { type Application, ARGO_API_VERSION } from "../../model/index.ts";
import { type CallerAccess, projectOf } from "../caller-access.ts";

/** What is saved under one name, as far as the caller may see it. */
export interface Saved {
  /** Nothing once it is gone. */
  readonly application: Application | undefined;
  /** The newest first. */
  readonly bundles: readonly SavedBundle[];
  readonly warnings: readonly string[];
}

/**
 * An Application that stands for where some copies came from: that cluster, though the spec may name another by now.
 * They follow their Application to another project, but not a later one of the same name, which may be anyone's.
 */
export function standIn({ name, namespace, uid, project, destination }: Origin, current?: Application): Application {
  const isSame = current !== undefined && current.metadata.uid === uid;
  return {
    apiVersion: ARGO_API_VERSION,
    kind: "Application",
    metadata: { name, namespace },
    spec: { project: isSame ? projectOf(current) : project, destination, sources: [] },
  };
}

/** It throws as for a missing application, unless there is one or there are copies that the caller may see. */
export async function savedOf(access: CallerAccess, ref: ApplicationRef): Promise<Saved> {
  const { backend } = access;
  let refusal: unknown;
  const application = await access.find(ref).catch((error: unknown) => {
    if (!(error instanceof RequestRefused)) throw error;
    refusal = error;
    return undefined;
  });
  const owner = { name: ref.name, namespace: ref.appNamespace || backend.namespace };
  const { limits } = (await backend.home()).settings;
  const found = await readCopies(backend.cluster, backend.namespace, limits, owner).catch((error: unknown) => {
    if (!isStatus(error, 403)) throw error;
    const why = `The copies are Secrets of the namespace ${backend.namespace}, which these credentials may not list.`;
    throw refusal ?? new RequestRefused("denied", why);
  });
  const current = application ?? (found.bundles[0] && (await backend.application(owner.namespace, owner.name)));
  const bundles = found.bundles.filter(({ origin }) => {
    const from = standIn(origin, current);
    const isMeant = origin.name === owner.name && origin.namespace === owner.namespace;
    return isMeant && access.may("get", from) && (!ref.project || ref.project === projectOf(from));
  });
  if (refusal && bundles.length === 0) throw refusal;
  return { application, bundles, warnings: found.faults };
}
