import pLimit from "p-limit";
import type { ManagedResource, ResourceQuery, RevisionChoice } from "../../api/index.ts";
import { unlessStatus } from "../../cluster/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { foldStringData, fieldReport, maskFor } from "../../diff/index.ts";
import { compare, type Comparison, type Context, desiredFrom, diffReport } from "../../engine/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  type Application,
  type DiffReport,
  inlineValuesOf,
  keyOf,
  kindId,
  type KubeObject,
  type ObjectKey,
  statusKeyOf,
  stringifyJson,
  withoutManagedFields,
} from "../../model/index.ts";
import { deploymentId } from "../../policy/index.ts";
import type { Rendered } from "../../source/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { chosenRevisions } from "./operations.ts";
import { shownChild, shownObject, withoutCredentials } from "../redact.ts";

export interface RenderChoice extends RevisionChoice {
  /** Asks Git now. Otherwise the revision is the one that the status speaks of. */
  readonly latest?: boolean;
  readonly noCache?: boolean;
}

/** Whether the stored status was made for the spec's sources. Argo CD respells them, so their text may differ. */
export const isComparedToSpec = ({ spec, status }: Application): boolean =>
  deploymentId(status?.sync?.comparedTo) === deploymentId(spec);

function render(inspection: Inspection, choice: RenderChoice, upload?: Buffer): Promise<Rendered> {
  const { application } = inspection;
  const compared = !choice.latest && isComparedToSpec(application) ? revisionsOf(application.status?.sync) : undefined;
  const revisions = chosenRevisions(application, choice).map((revision, index) => revision ?? compared?.[index]);
  return inspection.render({ revisions, hard: choice.noCache, upload });
}

export interface Compared {
  readonly context: Context;
  readonly comparison: Comparison;
}

export async function compared(inspection: Inspection, choice: RenderChoice): Promise<Compared> {
  const [context, rendered] = [inspection.context(), await render(inspection, choice)];
  return { context, comparison: await compare(context, rendered, { inventory: await inspection.inventory(rendered) }) };
}

export function shownDiff({ context, comparison }: Compared, explain: boolean): DiffReport {
  const report = diffReport(context, comparison, { explain });
  const resources = report.resources.map((each) => shownChild(each, each));
  return { ...report, resources, warnings: withoutCredentials(report.warnings) };
}

const PARALLEL_READS = 16;

/** The live version of a child Application with inline values, which says which of them are secret. */
async function liveChild({ live, forbidden }: Context, object: KubeObject): Promise<KubeObject | undefined> {
  const key = keyOf(object);
  if (kindId(key) !== kindId(APPLICATIONS) || forbidden?.(key) || inlineValuesOf(object).length === 0) return undefined;
  return live.get({ ...key, type: APPLICATIONS }).catch(unlessStatus(403, 404));
}

/** `upload` is a tar archive in place of the Git repository. */
export async function manifestsOf(
  inspection: Inspection,
  choice: RenderChoice,
  upload?: Buffer,
): Promise<{ manifests: string[]; revision?: string }> {
  const [context, rendered] = [inspection.context(), await render(inspection, choice, upload)];
  const { resources, hooks } = desiredFrom(rendered.objects(), context, await context.cluster.discover());
  const manifests = await pLimit(PARALLEL_READS).map([...resources, ...hooks], async ({ object }) =>
    stringifyJson(shownObject(object, context.settings, await liveChild(context, object))),
  );
  return { manifests, revision: rendered.revisions[0] };
}

/** An empty part of the query matches anything. */
export const matches = (key: ObjectKey, { group, kind, namespace, resourceName }: ResourceQuery): boolean =>
  (!group || group === key.group) &&
  (!kind || kind === key.kind) &&
  (!namespace || namespace === key.namespace) &&
  (!resourceName || resourceName === key.name);

export function managedResources({ context, comparison }: Compared, query: ResourceQuery): ManagedResource[] {
  const extras = comparison.extras.map((extra) => ({ ...extra, manifest: undefined, verdict: undefined }));
  return [...comparison.targets, ...extras]
    .filter(({ key, version }) => matches(key, query) && (!query.version || query.version === version))
    .map(({ key, version, status, manifest, live, verdict }) => {
      // One mask for all four, so that equal values look equal.
      const mask = maskFor([manifest, live], context.settings);
      // Masks are numbered as they are first met, so this gives each value the number that the diff shows.
      for (const decision of status === "OutOfSync" ? (verdict?.decisions ?? []) : []) fieldReport(key, decision, mask);
      const text = (object: KubeObject | undefined): string => {
        const safe = object && mask.value([], foldStringData(withoutManagedFields(object)) as KubeObject);
        return stringifyJson(shownChild(key, safe) ?? null);
      };
      const content = verdict?.prediction.content as KubeObject | undefined;
      const predicted = content && live && { ...live, ...content, metadata: { ...live.metadata, ...content.metadata } };
      return {
        ...statusKeyOf(key, version),
        modified: status === "OutOfSync" || undefined,
        resourceVersion: live?.metadata.resourceVersion,
        liveState: text(live),
        targetState: text(manifest),
        normalizedLiveState: text(live),
        predictedLiveState: text(status === "Synced" ? live : (predicted ?? manifest)),
      };
    });
}
