import type { ObjectRef } from "../../../cluster/index.ts";
import { FINALIZER, type KubeObject } from "../../../model/index.ts";
import type { Context } from "../../context.ts";

export const hasHookFinalizer = ({ metadata }: KubeObject): boolean =>
  metadata.finalizers?.includes(FINALIZER.hook) ?? false;

/** Takes the hook finalizer off an object. A conflict is the caller's to retry. */
export async function releaseFinalizer({ cluster }: Context, ref: ObjectRef, live: KubeObject): Promise<void> {
  if (!hasHookFinalizer(live)) return;
  const { metadata } = live;
  const finalizers = metadata.finalizers?.filter((name) => name !== FINALIZER.hook);
  await cluster.patch(ref, "merge", { metadata: { resourceVersion: metadata.resourceVersion, finalizers } });
}
