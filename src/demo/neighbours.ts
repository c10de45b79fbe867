// Applications that are left in trouble, each of another kind, for the user to explore.
import { type Application, type ApplicationStatus, podFaultOf, type SyncPolicy } from "../model/index.ts";
import type { Narrator } from "./narrator.ts";
import type { Shop } from "./shop.ts";

interface Neighbour {
  readonly trouble: string;
  readonly policy: SyncPolicy;
  /** What happens to it once its first sync is through. */
  readonly upset?: (app: Shop) => Promise<unknown>;
  readonly isInTrouble: (status: ApplicationStatus) => boolean;
}

const CONTAINER = "/spec/template/spec/containers/0";
const isOutOfSync = ({ sync }: ApplicationStatus): boolean => sync?.status === "OutOfSync";

async function changeBothSides(app: Shop): Promise<void> {
  const file = "neighbours/checkout/checkout.yaml";
  await app.editByHand("Deployment", "api", [
    { op: "replace", path: `${CONTAINER}/image`, value: "example/checkout:hotfix" },
  ]);
  await app.editByHand("ConfigMap", "settings", { data: { debug: "on" } });
  await app.repository.edit(file, /timeout: .*\n.*/, "timeout: 45s\n  currency: EUR");
  const revision = await app.repository.commit("Take euros at the checkout");
  await app.until("the commit is seen", async () => (await app.application()).status?.sync?.revision === revision);
}

const NEIGHBOURS: Readonly<Record<string, Neighbour>> = {
  mailer: {
    trouble: "has drifted: someone raised its memory limit by hand",
    policy: { automated: {} },
    upset: (app) =>
      app.editByHand("Deployment", "worker", [
        { op: "replace", path: `${CONTAINER}/resources/limits/memory`, value: "1Gi" },
      ]),
    isInTrouble: isOutOfSync,
  },
  checkout: {
    trouble: "has changed in Git and in the cluster, and syncs only by hand",
    policy: {},
    upset: changeBothSides,
    isInTrouble: isOutOfSync,
  },
  billing: {
    trouble: "has a migration hook that fails",
    policy: { automated: {}, retry: { limit: 2, backoff: { duration: "2s", factor: 30 } } },
    isInTrouble: ({ operationState }) => Boolean(operationState?.retryCount),
  },
  search: {
    trouble: "is stuck in a wave, on an image that cannot be pulled",
    policy: { automated: {} },
    isInTrouble: ({ operationState }) => podFaultOf(operationState?.message) === "image",
  },
  catalog: {
    trouble: "fixes replicas that an autoscaler sets too",
    policy: { automated: { selfHeal: true } },
    isInTrouble: ({ conditions = [] }) => conditions.some(({ type }) => type === "FieldConflictWarning"),
  },
};

function applicationFor(name: string, policy: SyncPolicy, { metadata, spec, ...example }: Application): Application {
  const { syncOptions } = spec.syncPolicy ?? {};
  return {
    ...example,
    metadata: { ...metadata, name },
    spec: {
      ...spec,
      source: spec.source && { ...spec.source, path: `neighbours/${name}` },
      destination: { ...spec.destination, namespace: name },
      syncPolicy: { ...policy, syncOptions },
    },
    operation: policy.automated ? undefined : { sync: { syncOptions } },
  };
}

async function addNeighbour(app: Shop, { policy, upset, isInTrouble }: Neighbour): Promise<void> {
  await app.createApplication((example) => applicationFor(app.name, policy, example));
  if (upset) await app.untilSettled(await app.repository.head());
  await upset?.(app);
  await app.until(`${app.name} is in trouble`, async () => isInTrouble((await app.application()).status ?? {}));
}

export async function addNeighbours(shop: Shop, narrator: Narrator): Promise<void> {
  await narrator.heading("Five more applications, for you to look into");
  // A new commit makes automated sync undo any drift, so the commits come first.
  for (const automated of [false, true]) {
    const group = Object.entries(NEIGHBOURS).filter(([, { policy }]) => Boolean(policy.automated) === automated);
    await Promise.all(
      group.map(async ([name, neighbour]) => {
        await addNeighbour(shop.neighbour(name), neighbour);
        await narrator.confirm(`${name} ${neighbour.trouble}.`);
      }),
    );
  }
}
