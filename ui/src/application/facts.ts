import type { Application, ApplicationPermissions, NextStep, Source } from "../api/types.ts";

export const sourcesOf = ({ source, sources }: { source?: Source; sources?: Source[] }): Source[] =>
  sources?.length ? sources : source ? [source] : [];

export const revisionsOf = ({
  revision,
  revisions,
}: {
  revision?: string;
  revisions?: readonly string[];
} = {}): readonly string[] => (revisions?.length ? revisions : revision ? [revision] : []);

export const isAutomated = ({ spec: { syncPolicy } }: Application): boolean =>
  syncPolicy?.automated !== undefined && syncPolicy.automated.enabled !== false;

export function policyOf(app: Application): string {
  if (!isAutomated(app)) return "Manual";
  const { prune, selfHeal } = app.spec.syncPolicy?.automated ?? {};
  return ["Automated", prune && "prunes", selfHeal && "heals itself"].filter(Boolean).join(", ");
}

export const initiatorOf = (by?: { automated?: boolean; username?: string }): string | undefined =>
  by?.automated ? "automated sync" : by?.username;

const LINK = "link.argocd.argoproj.io/";

/** Names with their text, which may be an address. */
export function linksOf({ metadata, spec, status }: Application): [string, string][] {
  const annotated = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(LINK));
  return [
    ...(spec.info ?? []).map(({ name, value }): [string, string] => [name, value]),
    ...annotated.map(([key, value]): [string, string] => [key.slice(LINK.length), value]),
    ...(status?.summary?.externalURLs ?? []).map((url): [string, string] => ["Address", url]),
  ];
}

/** What automation asks, where it has prunes that wait for a confirmation. */
const heldPrunesOf = ({ status }: Application): string | undefined =>
  status?.conditions?.find(({ type }) => type === "PruneConfirmationWarning")?.message;

/** What both the user's rights and the application's state allow just now. */
export function offersFor(
  app: Application,
  may: ApplicationPermissions,
): Record<NonNullable<NextStep["action"]> | "delete", boolean> {
  const isDeleting = Boolean(app.metadata.deletionTimestamp);
  const isIdle = !app.operation && !isDeleting;
  return {
    sync: may.sync && isIdle,
    prune: may.sync && isIdle,
    rollback: may.rollback && isIdle && Boolean(app.status?.history?.length),
    terminate: may.sync && app.status?.operationState?.phase === "Running",
    confirm: may.update && (isDeleting ? may.delete : may.sync && (!isIdle || heldPrunesOf(app) !== undefined)),
    refresh: !isDeleting,
    edit: may.update && !isDeleting,
    delete: may.delete,
  };
}
