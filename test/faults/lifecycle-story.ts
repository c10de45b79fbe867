// What the one application deploys, what else lies in its namespace, and the only writes that this calls for.
import { configMap, deployment, job, pod } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { generated, hook, marked, wave, withOptions } from "../sync/support.ts";

const once = { spec: { restartPolicy: "Never" } };

const common = [
  generated(job("migrate", {}, hook("PreSync"))),
  configMap("notice", {}, hook("Sync", "HookSucceeded")),
  pod("smoke", once, hook("PostSync")),
  generated(pod("drain", once, hook("PreDelete", "HookSucceeded"))),
  configMap("farewell", {}, hook("PostDelete", "HookSucceeded")),
  configMap("precious", {}, withOptions("Delete=false")),
  configMap("swapped-late"),
  configMap("after", { key: "value" }, wave(1)),
];

/** The server rewrites this quantity, so only a dry run or a schema can tell that it is in sync. */
const web = (image: string) => deployment("web", { image, container: { resources: { requests: { cpu: "0.5" } } } });

export function lifecycleRepository() {
  const repo = repository({
    "all.yaml": [...common, configMap("config", { key: "first", leaves: "Git" }), web("web:1")],
    "old.yaml": [
      configMap("old-base"),
      configMap("old-top", {}, wave(2)),
      configMap("kept", {}, withOptions("Prune=false")),
      configMap("swapped"),
      configMap("claimed"),
    ],
  });
  const first = repo.head();
  const second = repo.commit({
    "all.yaml": [...common, configMap("config", { key: "second" }), web("web:2"), configMap("added")],
    "old.yaml": null,
  });
  return { dir: repo.dir, first, second };
}

/** No write to any of these is ever right. The Application has the namespace's name. */
export const bystanders = (namespace: string) => [
  configMap("foreign"),
  configMap("neighbours", {}, marked({ "tracking-id": `neighbour:/ConfigMap:${namespace}/neighbours` })),
  configMap("copied", {}, marked({ "tracking-id": `${namespace}:/ConfigMap:${namespace}/old-base` })),
];

export type Act = "deploy" | "upgrade" | "heal" | "delete";

/** What someone else does to an object just as the controller is about to delete it. */
export const INTERLOPERS: Record<string, { act: Act; does: "replace" | "protect" }> = {
  swapped: { act: "upgrade", does: "replace" },
  claimed: { act: "upgrade", does: "protect" },
  "swapped-late": { act: "delete", does: "replace" },
};

export const HOOKS = /^(migrate|notice|smoke|drain|farewell)/;

const each = (verb: string, ...names: string[]) => names.map((name) => `${verb} ${name}`);
const inTurn = (...writes: string[]) => writes.map((write) => [write]);

/**
 * Step by step; the writes of one step may come in any order. A hook's patch takes its finalizer off as soon as it has
 * finished, which after an outage is before the rest of its batch is written.
 */
export const WRITES: Record<Act, string[][]> = {
  deploy: [
    ...inTurn("create migrate-first", "patch migrate-first"),
    [
      ...each("create", "claimed", "config", "kept", "notice", "old-base", "precious", "swapped", "swapped-late"),
      "patch notice",
    ],
    ["create web", "patch notice"],
    ...inTurn("create after", "create old-top", "create smoke", "patch smoke", "delete notice"),
  ],
  upgrade: [
    ...inTurn("create migrate-second", "patch migrate-second"),
    ["create added", "patch config", "create notice", "patch notice"],
    ["patch web", "patch notice"],
    ...inTurn("delete old-top", "delete old-base", "delete smoke", "create smoke", "patch smoke", "delete notice"),
  ],
  heal: [["patch config", "create after"]],
  delete: [
    ...inTurn("create drain", "patch drain", "delete after"),
    each("delete", "migrate-first", "migrate-second", "smoke", "web"),
    each("delete", "added", "config", "kept"),
    ...inTurn("create farewell", "patch farewell"),
    each("delete", "drain", "farewell"),
  ],
};
