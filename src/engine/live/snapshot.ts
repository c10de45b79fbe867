import pLimit from "p-limit";
import type { Cluster, ResourceType } from "../../cluster/index.ts";
import { type KubeObject, kindId, type Tracking, foundBy } from "../../model/index.ts";
import { type Listing, directLiveState, FORBIDDEN, type LiveState, listMetadata, type Scope } from "./live.ts";
import { PARALLEL_REQUESTS } from "./persist.ts";

interface Listed {
  readonly byInstance: ReadonlyMap<string | undefined, readonly KubeObject[]>;
  readonly unseen: Listing["unseen"];
}

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}

/** For comparing many applications once: each kind is listed once, and never again. No sync may use it. */
export function snapshotLiveState(cluster: Cluster): LiveState {
  const direct = directLiveState(cluster);
  const limit = pLimit(PARALLEL_REQUESTS);
  const lists = new Map<string, Promise<Listed>>();
  const wholes = new Map<string, ReturnType<LiveState["all"]>>();

  const listed = (type: ResourceType, namespace: string, tracking: Tracking): Promise<Listed> =>
    once(lists, `${kindId(type)}/${namespace}`, async () => {
      const scope = { type, namespaces: namespace ? [namespace] : [], confined: namespace !== "" };
      const isTracked = (object: KubeObject): boolean => foundBy(object, tracking) !== undefined;
      const { objects, unseen } = await limit(() => listMetadata(cluster, [scope], isTracked));
      const byInstance = new Map<string, KubeObject[]>();
      for (const object of objects) once(byInstance, foundBy(object, tracking) ?? "", () => []).push(object);
      return { byInstance, unseen };
    });

  async function search({ type, namespaces, confined }: Scope, tracking: Tracking): Promise<Listed[]> {
    const wide = confined ? undefined : await listed(type, "", tracking);
    const narrows = type.namespaced && namespaces.length > 0 && wide?.unseen.some(({ cause }) => cause === FORBIDDEN);
    return wide && !narrows ? [wide] : Promise.all(namespaces.map((each) => listed(type, each, tracking)));
  }

  return {
    ...direct,
    all: (type, namespace) => once(wholes, `${kindId(type)}/${namespace}`, () => direct.all(type, namespace)),
    async listOwned(instance, tracking, scopes) {
      const found = (await Promise.all(scopes.map((scope) => search(scope, tracking)))).flat();
      return {
        objects: found.flatMap(({ byInstance }) => byInstance.get(instance) ?? []),
        unseen: found.flatMap(({ unseen }) => unseen),
      };
    },
  };
}
