import type { Discovery } from "../../cluster/index.ts";
import { gvkOf, type KubeObject, keyId, keyOf, kindId, stringAt } from "../../model/index.ts";
import type { Context } from "../context.ts";

const HPA = { group: "autoscaling", kind: "HorizontalPodAutoscaler" };
const AUTOSCALERS = [kindId(HPA), "keda.sh/ScaledObject"];

function targetOf(autoscaler: KubeObject): string {
  const target = (field: string): string | undefined => stringAt(autoscaler, "spec", "scaleTargetRef", field);
  const { group, kind } = gvkOf({
    apiVersion: target("apiVersion") ?? "apps/v1",
    kind: target("kind") ?? "Deployment",
  });
  return keyId({ group, kind, namespace: autoscaler.metadata.namespace ?? "", name: target("name") ?? "" });
}

const scaledByController = ({ metadata }: KubeObject): boolean =>
  (metadata.managedFields ?? []).some(
    ({ subresource, manager = "" }) => subresource === "scale" && !manager.startsWith("kubectl"),
  );

/** Tells whether an autoscaler, in Git or in the cluster, targets a workload. */
export function autoscaling(
  context: Context,
  discovery: Discovery,
  desired: readonly KubeObject[],
): (object: KubeObject, live: KubeObject | undefined) => Promise<boolean> {
  const inGit = new Set(desired.filter((object) => AUTOSCALERS.includes(kindId(gvkOf(object)))).map(targetOf));
  const type = discovery.preferred(HPA);
  const listed = new Map<string, Promise<readonly KubeObject[] | undefined>>();
  return async (object, live) => {
    const key = keyOf(object);
    if (inGit.has(keyId(key))) return true;
    if (!live || !type || !key.namespace || !discovery.preferred(key)?.subresources.includes("scale")) return false;
    const list = listed.get(key.namespace) ?? context.live.all(type, key.namespace);
    listed.set(key.namespace, list);
    // A write through /scale does not always leave a manager, so that is only the evidence of last resort.
    return (await list)?.some((hpa) => targetOf(hpa) === keyId(key)) ?? scaledByController(live);
  };
}
