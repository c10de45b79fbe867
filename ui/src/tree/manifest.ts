import type { UseQueryResult } from "@tanstack/react-query";
import { ARGO, type Query } from "../api/http.ts";
import { parseJson } from "../api/json.ts";
import type { ResourceRef } from "../api/types.ts";
import { usePart } from "../application/context.ts";

export const refQuery = ({ group, version, kind, namespace, name }: ResourceRef): Query => ({
  group,
  version,
  kind,
  namespace,
  resourceName: name,
});

export const useManifest = (node: ResourceRef): UseQueryResult<{ manifest: string }> =>
  usePart(ARGO, "/resource", 10_000, refQuery(node));

interface PodSpec {
  readonly containers?: readonly { readonly name: string }[];
  readonly initContainers?: readonly { readonly name: string }[];
  readonly template?: { readonly spec?: PodSpec };
}

/** The containers of a pod, or of a workload's pods. */
export function containersOf(manifest: string): string[] {
  const { spec } = parseJson<{ spec?: PodSpec }>(manifest);
  const { containers = [], initContainers = [] } = spec?.template?.spec ?? spec ?? {};
  return [...containers, ...initContainers].map(({ name }) => name);
}

/** A mask's number tells a value from its other versions. With one version in view, it would only contradict the diff. */
export const withoutMaskNumbers = (manifest: string): string => manifest.replace(/<hidden \d+>/g, "<hidden>");

export const replicasOf = (manifest: string): number | undefined =>
  parseJson<{ spec?: { replicas?: number } }>(manifest).spec?.replicas;
