import type { Discovery, ObjectRef } from "../../cluster/index.ts";
import { gvkOf, type KubeObject, keyId, stringAt } from "../../model/index.ts";
import type { RenderedObject } from "../../source/index.ts";
import type { Context } from "../context.ts";

const HPA = { group: "autoscaling", kind: "HorizontalPodAutoscaler" };
const AUTOSCALERS = [HPA, { group: "keda.sh", kind: "ScaledObject" }];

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

/** Tells whether an autoscaler, in Git or in the cluster, targets a workload. Only a namespace's first answer is a promise. */
export function autoscaling(
  context: Context,
  discovery: Discovery,
  desired: readonly RenderedObject[],
): (ref: ObjectRef, live: KubeObject | undefined) => boolean | Promise<boolean> {
  const isAutoscaler = (object: KubeObject): boolean =>
    AUTOSCALERS.some(({ group, kind }) => object.kind === kind && gvkOf(object).group === group);
  const inGit = new Set(desired.filter(({ object }) => isAutoscaler(object)).map(({ object }) => targetOf(object)));
  const hpas = discovery.preferred(HPA);
  const listing = new Map<string, Promise<unknown>>();
  const listed = new Map<string, ReadonlySet<string> | undefined>();
  return ({ type, namespace, name }, live) => {
    const id = (): string => keyId({ group: type.group, kind: type.kind, namespace, name });
    if (inGit.size > 0 && inGit.has(id())) return true;
    if (!live || !hpas || !namespace || !discovery.preferred(type)?.subresources.includes("scale")) return false;
    // A write through /scale does not always leave a manager, so that is only the evidence of last resort.
    const answer = (): boolean => listed.get(namespace)?.has(id()) ?? scaledByController(live);
    if (listed.has(namespace)) return answer();
    const list =
      listing.get(namespace) ??
      context.live.all(hpas, namespace).then((all) => listed.set(namespace, all && new Set(all.map(targetOf))));
    listing.set(namespace, list);
    return list.then(answer);
  };
}
