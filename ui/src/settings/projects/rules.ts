import type { AppProject } from "../../api/types.ts";

export type SyncWindow = NonNullable<AppProject["spec"]["syncWindows"]>[number];
type Kinds = readonly { readonly group?: string; readonly kind?: string; readonly name?: string }[] | undefined;

const anyOr = (pattern: string | undefined, noun: string): string =>
  pattern === "*" ? `any ${noun}` : pattern || `no ${noun}`;

const listed = (kinds: Kinds): string =>
  (kinds ?? [])
    .map(({ group, kind, name }) =>
      group === "*" && kind === "*" && !name ? "any" : `${group ? `${group}/` : ""}${kind}${name ? ` ${name}` : ""}`,
    )
    .join(", ");

function kindsOf(allowed: Kinds, denied: Kinds, unlisted: string): string {
  const some = allowed ? listed(allowed) || "none" : unlisted;
  return denied?.length && some !== "none" ? `${some}, except ${listed(denied)}` : some;
}

/** A project's limits as terms and lines. An absent list allows nothing, except that of namespaced kinds. */
export function limitsOf({ spec }: AppProject): [string, string | undefined][] {
  const destinations = spec.destinations?.map(
    ({ name, server, namespace }) => `${anyOr(namespace, "namespace")} in ${anyOr(name || server, "cluster")}`,
  );
  const accounts = spec.destinationServiceAccounts?.map(
    ({ server, namespace, defaultServiceAccount }) =>
      `${defaultServiceAccount} for ${anyOr(namespace, "namespace")} in ${anyOr(server, "cluster")}`,
  );
  return [
    ["Repositories", spec.sourceRepos?.map((repo) => anyOr(repo, "repository")).join("\n") || "none"],
    ["Destinations", destinations?.join("\n") || "none"],
    ["Cluster-wide kinds", kindsOf(spec.clusterResourceWhitelist, spec.clusterResourceBlacklist, "none")],
    ["Namespaced kinds", kindsOf(spec.namespaceResourceWhitelist, spec.namespaceResourceBlacklist, "any")],
    ["Applications may lie in", spec.sourceNamespaces?.join(", ")],
    ["Clusters", spec.permitOnlyProjectScopedClusters ? "only the project's own" : undefined],
    ["Syncs as", accounts?.join("\n")],
    ["Commits signed by", spec.signatureKeys?.map(({ keyID }) => keyID).join(", ")],
  ];
}

export const timeOf = ({ kind, schedule, duration, timeZone }: SyncWindow): string =>
  `${kind} for ${duration} from ${schedule} (${timeZone || "UTC"})`;

export function reachOf(window: SyncWindow): string {
  const lists = (["applications", "namespaces", "clusters"] as const).flatMap((key) =>
    window[key]?.length ? `${key} ${window[key].join(", ")}` : [],
  );
  const reach = lists.join(window.andOperator ? " and " : " or ") || "selects no application";
  return [window.description, reach, window.manualSync && "manual syncs allowed"].filter(Boolean).join(" · ");
}

export const summaryOf = ({ spec }: AppProject): [string, string | undefined][] => [
  ["Sync windows", spec.syncWindows?.map(timeOf).join("\n")],
  [
    "Roles",
    spec.roles?.map(({ name, groups }) => (groups?.length ? `${name}, held by ${groups.join(", ")}` : name)).join("\n"),
  ],
];

/** The application that deploys the project, by its tracking annotation or label. */
export const ownerOf = ({ metadata: { annotations, labels } }: AppProject): string | undefined =>
  annotations?.["argocd.argoproj.io/tracking-id"]?.split(":")[0] ?? labels?.["argocd.argoproj.io/instance"];
