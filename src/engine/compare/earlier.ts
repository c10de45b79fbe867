import type { Discovery, ResourceType } from "../../cluster/index.ts";
import { type FieldSchema, healthScriptFor, jsonEqual, type KubeObject } from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import type { Context } from "../context.ts";
import type { autoscaling } from "./autoscaling.ts";
import type { Comparison } from "./comparison.ts";
import type { Schemas } from "./kinds.ts";
import type { DesiredObject, Target } from "./target.ts";

/** What the targets of one comparison share. */
export interface Lookups {
  readonly discovery: Discovery;
  readonly schemas: Schemas;
  readonly hasAutoscaler: ReturnType<typeof autoscaling>;
  /** Whether the same sync changes the CRD of a kind. */
  readonly awaitsCrd: (type: ResourceType) => boolean;
}

/** What the verdicts on the objects of one kind depend on. */
interface KindFacts {
  readonly schema: FieldSchema | undefined;
  readonly awaitsCrd: boolean;
}

/** One that the server refused or did not confirm is asked for again. */
const isFinal = ({ subject, problem, frozen, verdict, health }: Target): boolean =>
  Boolean(subject) &&
  !problem &&
  !frozen &&
  !verdict?.rejection &&
  !verdict?.unconfirmed &&
  health?.status !== "Unknown";

/**
 * The targets of `previous` whose verdicts stand, by their manifests, which `desiredInSlices` has kept where Git has not
 * changed them. No object is read or predicted for this.
 */
export async function standingTargets(
  context: Context,
  items: readonly DesiredObject[],
  previous: Comparison | undefined,
  { discovery, schemas, hasAutoscaler, awaitsCrd }: Lookups,
): Promise<Map<KubeObject, Target>> {
  const standing = new Map<KubeObject, Target>();
  if (!previous || !context.live.unchanged) return standing;
  const isRefreshed = context.notBefore !== previous.notBefore;
  const kinds = new Map<ResourceType, KindFacts | undefined>();
  const factsOf = async (type: ResourceType, manifest: KubeObject): Promise<KindFacts | undefined> => {
    // A script may look at the clock.
    if (!jsonEqual(discovery.find(type), type) || (isRefreshed && healthScriptFor(context.settings, type)))
      return undefined;
    return { schema: await schemas.of(manifest), awaitsCrd: awaitsCrd(type) };
  };

  const [earlier, slice] = [new Map<KubeObject, Target>(), timeSlices()];
  for (const target of previous.targets) earlier.set(target.manifest, target);
  const candidates: Target[] = [];
  for (const { object, origin, generated } of items) {
    // The values that a chart makes up depend on other objects too.
    const before = generated?.length ? undefined : earlier.get(object);
    if (before && isFinal(before) && !context.forbidden?.(before.key))
      candidates.push(before.origin === origin ? before : { ...before, origin });
  }
  await slice();
  const unchanged = await context.live.unchanged(candidates);
  await slice();
  for (const target of unchanged) {
    const { ref, manifest, live, subject } = target;
    if (!ref || !subject) continue;
    // What fails here fails again in the object's own comparison, which says why.
    if (!kinds.has(ref.type)) kinds.set(ref.type, await factsOf(ref.type, manifest).catch(() => undefined));
    const facts = kinds.get(ref.type);
    if (!facts || facts.schema !== subject.schema || facts.awaitsCrd !== target.awaitsCrd) continue;
    const answer = hasAutoscaler(ref, live);
    const autoscaled = typeof answer === "boolean" ? answer : await answer.catch(() => undefined);
    if (autoscaled === subject.autoscaled) standing.set(manifest, target);
  }
  return standing;
}
