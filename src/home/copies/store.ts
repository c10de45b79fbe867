import { type Cluster, isStatus } from "../../cluster/index.ts";
import { type KubeObject, type Limits, messageOf } from "../../model/index.ts";
import { SECRETS } from "../resources.ts";
import { ALL_COPIES, type Bundle, copiesOf, type Origin, ownerOf, sizeOf, unpack } from "./format.ts";

const madeAt = ({ metadata }: KubeObject): number => Date.parse(metadata.creationTimestamp ?? "");
const expiryOf = (secret: KubeObject, limits: Limits): number => madeAt(secret) + limits.copySeconds * 1000;

/** Times are whole seconds. These Secrets never change, so within one their versions tell the order. */
const newestFirst = (a: KubeObject, b: KubeObject): number =>
  madeAt(b) - madeAt(a) || Number(b.metadata.resourceVersion) - Number(a.metadata.resourceVersion);

/** The Secrets that are too old, or that newer ones leave no room for. */
export function surplusOf(secrets: readonly KubeObject[], limits: Limits, now: number): KubeObject[] {
  const used = new Map<string, number>();
  let total = 0;
  return secrets.toSorted(newestFirst).filter((secret) => {
    const own = (used.get(ownerOf(secret)) ?? 0) + sizeOf(secret);
    used.set(ownerOf(secret), own);
    if (expiryOf(secret, limits) <= now || own > limits.copyBytes) return true;
    total += sizeOf(secret);
    return total > limits.allCopiesBytes;
  });
}

/** Deletes the surplus, and gives when the next Secret expires. */
export async function sweepCopies(cluster: Cluster, namespace: string, limits: Limits): Promise<number | undefined> {
  const { items } = await cluster.list(SECRETS, { namespace, labelSelector: ALL_COPIES, metadataOnly: true });
  const surplus = new Set(surplusOf(items, limits, Date.now()));
  for (const { metadata } of surplus)
    await cluster.delete({ type: SECRETS, namespace, name: metadata.name ?? "" }, { uid: metadata.uid });
  const oldest = items
    .filter((each) => !surplus.has(each))
    .sort(newestFirst)
    .at(-1);
  return oldest && expiryOf(oldest, limits);
}

/** Writes one Secret of `pack`. One that is there already holds the same. */
export async function storeCopies(cluster: Cluster, namespace: string, secret: KubeObject): Promise<void> {
  await cluster.create(SECRETS, namespace, secret, { fieldManager: "tercet" }).catch((error: unknown) => {
    if (!isStatus(error, 409) || error.reason !== "AlreadyExists") throw error;
  });
}

export interface SavedBundle extends Bundle {
  readonly expiresAt: number;
}

/** What is saved of one application, the newest first, and a sentence for each Secret that cannot be read. */
export async function readCopies(
  cluster: Cluster,
  namespace: string,
  limits: Limits,
  owner: Pick<Origin, "name" | "namespace">,
): Promise<{ bundles: SavedBundle[]; faults: string[] }> {
  const { items } = await cluster.list(SECRETS, { namespace, labelSelector: copiesOf(owner) });
  const [bundles, faults]: [SavedBundle[], string[]] = [[], []];
  for (const secret of items.sort(newestFirst)) {
    const expiresAt = expiryOf(secret, limits);
    try {
      if (expiresAt > Date.now()) bundles.push({ ...(await unpack(secret)), expiresAt });
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  return { bundles, faults };
}
