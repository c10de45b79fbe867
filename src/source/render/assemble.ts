// What holds for an application's sources together.
import { ANNOTATION, applicationOptions, type ApplicationSource, hashJson, TercetError } from "../../model/index.ts";
import type { Snapshot } from "../tree.ts";
import type { Rendered, RenderedObject, RenderRequest } from "../types.ts";
import type { CachedRender } from "./cache.ts";
import { inMiB, type MemoryBudget, noRoom } from "./memory.ts";
import { checkRenderSize, heapBytesOf, type PackedObjects, unpack, unpackInSlices, unpackShared } from "./output.ts";
import { unstableWarnings } from "./unstable.ts";

export function checkReferences(sources: readonly ApplicationSource[]): void {
  const refs = sources.flatMap(({ ref }) => ref || []);
  const repeated = refs.find((ref, index) => refs.indexOf(ref) !== index);
  if (repeated) throw new TercetError(`Two sources have "ref: ${repeated}". Give each its own.`);
  const chart = sources.find((source) => source.ref && source.chart);
  if (chart)
    throw new TercetError(
      `The source with "ref: ${chart.ref}" is a chart, which cannot be referenced. Remove its ref.`,
    );
}

/** Without a chart, the objects would be deployed as if the values had not been named. */
function checkValuesFrom({ application }: RenderRequest, renders: readonly (CachedRender | undefined)[]): void {
  if (applicationOptions(application).helmValuesFrom.length > 0 && !renders.some((render) => render?.type === "Helm"))
    throw new TercetError(
      `${ANNOTATION.helmValuesFrom} gives values to a Helm source, and this application has none.`,
      {
        fix: "Remove the annotation, or make the chart a source of its own: Kustomize's helmCharts and plugins get no such values.",
      },
    );
}

/** For fewer objects, sharing them costs more than to unpack them again. */
const SHARED_FROM = { count: 100, bytes: 256 * 1024 };

/** The memory for the objects of large applications. */
export interface ObjectMemory {
  readonly share: number;
  readonly budget: MemoryBudget;
}

function contentsOf(
  parts: readonly PackedObjects[],
  owner: string,
  { share, budget }: ObjectMemory,
): Pick<Rendered, "objects" | "large"> {
  const batches = (): PackedObjects["batches"] => parts.flatMap((part) => part.batches);
  if (parts.every(({ count, bytes }) => count < SHARED_FROM.count && bytes < SHARED_FROM.bytes))
    return { objects: () => batches().flatMap(unpack) };
  const heapBytes = parts.reduce((sum, part) => sum + heapBytesOf(part), 0);
  if (heapBytes > share) throw noRoom(`To compare the rendered objects takes about ${inMiB(heapBytes)}, more`, share);
  let loaded: RenderedObject[] | undefined;
  return {
    objects: () => loaded?.slice() ?? batches().flatMap(unpackShared),
    large: {
      heapBytes,
      reserve: (signal) => budget.hold(owner, heapBytes, signal),
      load: async () => void (loaded ??= await unpackInSlices(batches(), unpackShared)),
    },
  };
}

export function assemble(
  request: RenderRequest,
  snapshots: readonly Snapshot[],
  renders: readonly (CachedRender | undefined)[],
  memory: ObjectMemory,
): Rendered {
  checkValuesFrom(request, renders);
  const parts = renders.flatMap((render) => (render?.objects.count ? render.objects : []));
  checkRenderSize(parts, request.settings.limits);
  const unstable = renders.flatMap((render) => render?.unstable ?? []);
  const slips = renders.flatMap((render) => render?.slips ?? []);
  const plugins = [...new Set(renders.flatMap((render) => render?.plugin ?? []))];
  const digest = parts.length > 1 ? hashJson(parts.map((part) => part.digest)) : (parts[0]?.digest ?? "empty");
  return {
    revisions: snapshots.map(({ revision }) => revision),
    sourceTypes: renders.map((render) => render?.type ?? "Directory"),
    plugins: plugins.length > 0 ? plugins : undefined,
    counts: renders.map((render) => render?.objects.count ?? 0),
    slips,
    digest: slips.length > 0 ? hashJson([digest, slips]) : digest,
    warnings: [...unstableWarnings(unstable), ...slips.map(({ message }) => ({ type: "SkippedFileWarning", message }))],
    hasMarks: renders.some((render) => render?.hasMarks),
    byOwnKey: renders.flatMap((render) => render?.byOwnKey ?? []),
    ...contentsOf(parts, request.instance, memory),
  };
}
