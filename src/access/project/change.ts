import { type AppProject, jsonEqual } from "../../model/index.ts";

type Spec = AppProject["spec"];

export const KIND_LISTS = [
  "clusterResourceWhitelist",
  "clusterResourceBlacklist",
  "namespaceResourceWhitelist",
  "namespaceResourceBlacklist",
] as const;

/** What only one of the two has. To drop an entry may open something too: it may be a refusal. */
const differing = (a: readonly string[] = [], b: readonly string[] = []): string[] =>
  [...new Set([...a, ...b])].filter((each) => a.includes(each) !== b.includes(each));

const serversOf = ({ destinations = [] }: Spec): string[] => destinations.map(({ server = "" }) => server);
const namesOf = ({ destinations = [] }: Spec): string[] => destinations.flatMap(({ name }) => name || []);

/** An absent `namespaceResourceWhitelist` allows every kind, and an empty one none. */
const kindsOf = (spec: Spec): unknown[] =>
  KIND_LISTS.map((list) => spec[list] ?? (list === "namespaceResourceWhitelist" ? null : []));

/** The clusters and repositories that a change to a project touches. Whoever makes it must be allowed to update each. */
export function touchedBy(before: Spec, after: Spec): (readonly [resource: string, object: string])[] {
  const clusters = [
    ...differing(serversOf(before), serversOf(after)),
    // A name may stand for any cluster, so as in Argo CD only a right to all of them covers it.
    ...(differing(namesOf(before), namesOf(after)).length > 0 ? [""] : []),
    ...(jsonEqual(kindsOf(before), kindsOf(after)) ? [] : serversOf(after)),
  ];
  return [
    ...clusters.map((server) => ["clusters", server] as const),
    ...differing(before.sourceRepos, after.sourceRepos).map((url) => ["repositories", url] as const),
  ];
}
