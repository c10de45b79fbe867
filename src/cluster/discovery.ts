import {
  apiVersionOf,
  type GroupKind,
  type GroupVersionKind,
  type JsonObject,
  kindId,
  messageOf,
  objectsAt,
  stringAt,
  stringsAt,
} from "../model/index.ts";
import { UnreachableError } from "./errors.ts";
import { jsonOf } from "./transport/reply.ts";
import type { Requester } from "./transport/requester.ts";
import { groupVersionPath, type ResourceType } from "./resource.ts";

/** The kinds that a cluster serves. */
export interface Discovery {
  find(gvk: GroupVersionKind): ResourceType | undefined;
  preferred(groupKind: GroupKind): ResourceType | undefined;
  /** The preferred one first. */
  versionsOf(groupKind: GroupKind): string[];
  /** Each kind once, in its preferred version. */
  readonly types: readonly ResourceType[];
  readonly all: readonly ResourceType[];
  /** Groups of which some version could not be read, with the cause. A kind missing from these may still exist. */
  readonly brokenGroups: ReadonlyMap<string, string>;
}

type GroupVersion = Omit<GroupVersionKind, "kind">;
type Served = GroupVersion & { readonly types: readonly ResourceType[]; readonly problem?: string };

const aggregated = (version: string): string =>
  `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;
const ACCEPT = [aggregated("v2"), aggregated("v2beta1"), "application/json"].join(",");
const GROUP_MS = 15_000;

/** Gives a function that reads discovery. While the server says that nothing changed, it returns the same object. */
export function discoveryReader(requester: Requester): () => Promise<Discovery> {
  const [readCore, readGroups] = [rootReader(requester, "/api"), rootReader(requester, "/apis")];
  let last: { core: Served[]; groups: Served[]; discovery: Discovery } | undefined;
  return async () => {
    const [core, groups] = await Promise.all([readCore(), readGroups()]);
    if (last?.core !== core || last.groups !== groups) last = { core, groups, discovery: index([...core, ...groups]) };
    return last.discovery;
  };
}

function rootReader(requester: Requester, path: string): () => Promise<Served[]> {
  const { server } = requester.endpoint;
  let cached: { etag: string | undefined; served: Served[] } | undefined;
  return async () => {
    const known = cached;
    const headers = { accept: ACCEPT, ...(known?.etag && { "if-none-match": known.etag }) };
    const answer = await requester.answer({ path, headers });
    if (known && answer.status === 304) return known.served;
    const document = jsonOf(answer.text, server);
    if (document.kind === "APIGroupDiscoveryList") {
      cached = { etag: answer.headers.etag, served: fromAggregated(document) };
      return cached.served;
    }
    if (document.kind !== "APIVersions" && document.kind !== "APIGroupList") {
      throw new UnreachableError(`${server} lists no APIs at ${path}. Check that it is a Kubernetes API server.`);
    }
    return Promise.all(legacyVersions(document).map((groupVersion) => readLegacy(requester, groupVersion)));
  };
}

/** What both forms of discovery say alike. */
const namesAndVerbs = (resource: JsonObject): Pick<ResourceType, "shortNames" | "verbs"> => ({
  shortNames: stringsAt(resource, "shortNames"),
  verbs: stringsAt(resource, "verbs"),
});

function fromAggregated(document: JsonObject): Served[] {
  return objectsAt(document, "items").flatMap((item) =>
    objectsAt(item, "versions").map((entry): Served => {
      const at = { group: stringAt(item, "metadata", "name") ?? "", version: stringAt(entry, "version") ?? "" };
      if (entry.freshness === "Stale") return { ...at, types: [], problem: "its API service does not answer" };
      const types = objectsAt(entry, "resources").map((resource) => ({
        ...at,
        ...namesAndVerbs(resource),
        kind: stringAt(resource, "responseKind", "kind") ?? "",
        plural: stringAt(resource, "resource") ?? "",
        namespaced: resource.scope === "Namespaced",
        subresources: objectsAt(resource, "subresources").flatMap((sub) => stringAt(sub, "subresource") ?? []),
      }));
      return { ...at, types };
    }),
  );
}

function legacyVersions(document: JsonObject): GroupVersion[] {
  const core = stringsAt(document, "versions").map((version) => ({ group: "", version }));
  const named = objectsAt(document, "groups").flatMap((group) => {
    const entries = [group.preferredVersion, ...objectsAt(group, "versions")];
    const versions = new Set(entries.flatMap((entry) => stringAt(entry, "version") ?? []));
    return [...versions].map((version) => ({ group: stringAt(group, "name") ?? "", version }));
  });
  return [...core, ...named];
}

async function readLegacy(requester: Requester, at: GroupVersion): Promise<Served> {
  try {
    const timeoutMs = Math.min(GROUP_MS, requester.endpoint.limits.requestMs);
    const resources = objectsAt(await requester.json({ path: groupVersionPath(at), timeoutMs }), "resources");
    const names = resources.map((resource) => (stringAt(resource, "name") ?? "").split("/"));
    const types = resources.flatMap((resource, i) => {
      const [plural = "", subresource] = names[i] ?? [];
      if (subresource) return [];
      const subresources = names.flatMap(([parent, sub]) => (parent === plural && sub ? [sub] : []));
      const [kind, namespaced] = [stringAt(resource, "kind") ?? "", resource.namespaced === true];
      return { ...at, ...namesAndVerbs(resource), kind, plural, namespaced, subresources };
    });
    return { ...at, types };
  } catch (error) {
    if (at.group === "") throw error;
    return { ...at, types: [], problem: messageOf(error) };
  }
}

/** `served` holds each group's versions in order of preference. */
function index(served: readonly Served[]): Discovery {
  const all = served.flatMap(({ types }) => types).filter(({ kind }) => kind !== "");
  const byKind = new Map<string, ResourceType[]>();
  for (const type of all) byKind.set(kindId(type), [...(byKind.get(kindId(type)) ?? []), type]);
  const typesOf = (groupKind: GroupKind): ResourceType[] => byKind.get(kindId(groupKind)) ?? [];
  return {
    find: (gvk) => typesOf(gvk).find(({ version }) => version === gvk.version),
    preferred: (groupKind) => typesOf(groupKind)[0],
    versionsOf: (groupKind) => typesOf(groupKind).map(({ version }) => version),
    types: [...byKind.values()].flatMap((types) => types.slice(0, 1)),
    all,
    brokenGroups: new Map(
      served.flatMap((entry) => (entry.problem ? [[entry.group, `${apiVersionOf(entry)}: ${entry.problem}`]] : [])),
    ),
  };
}
