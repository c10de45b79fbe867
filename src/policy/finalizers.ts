import { type Application, FINALIZER } from "../model/index.ts";
import type { ComparisonSummary } from "./situation.ts";

const HOOK_FINALIZERS = { PreDelete: FINALIZER.preDelete, PostDelete: FINALIZER.postDelete };
const isFormOf = (finalizer: string, name: string): boolean => finalizer === name || finalizer.startsWith(`${name}/`);
const isForHooks = (finalizer: string): boolean =>
  Object.values(HOOK_FINALIZERS).some((name) => isFormOf(finalizer, name));
const isOurs = (finalizer: string): boolean => isForHooks(finalizer) || isFormOf(finalizer, FINALIZER.resources);

function withFinalizers(application: Application, finalizers: string[]): Application {
  if (String(finalizers) === String(application.metadata.finalizers ?? [])) return application;
  return { ...application, metadata: { ...application.metadata, finalizers } };
}

/** Holds the Application for as long as Git has hooks that must run when it is deleted. */
export function withHookFinalizers(
  application: Application,
  { deleteHooks, empty }: Pick<ComparisonSummary, "deleteHooks" | "empty">,
): Application {
  // A folder that is emptied as its Application is removed still has the hooks of its last sync.
  if (application.metadata.deletionTimestamp || (empty && deleteHooks.length === 0)) return application;
  const needed = deleteHooks.map((phase) => HOOK_FINALIZERS[phase]);
  const kept = (application.metadata.finalizers ?? []).filter(
    (finalizer) => !isForHooks(finalizer) || needed.some((name) => isFormOf(finalizer, name)),
  );
  return withFinalizers(application, [...new Set([...kept, ...needed])]);
}

export function withoutOurFinalizers(application: Application): Application {
  const others = (application.metadata.finalizers ?? []).filter((finalizer) => !isOurs(finalizer));
  return withFinalizers(application, others);
}

export interface Duties {
  readonly hooks: boolean;
  readonly cascade: "foreground" | "background" | undefined;
}

/** What the finalizers ask of a deletion; nothing if none of them is ours. Without a cascade, no hook runs. */
export function dutiesOf({ metadata: { finalizers = [] } }: Application): Duties | undefined {
  const resources = finalizers.find((finalizer) => isFormOf(finalizer, FINALIZER.resources));
  const cascade = resources?.endsWith("/background") ? "background" : resources ? "foreground" : undefined;
  return finalizers.some(isOurs) ? { hooks: cascade !== undefined && finalizers.some(isForHooks), cascade } : undefined;
}
