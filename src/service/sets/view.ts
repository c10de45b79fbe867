import type { OriginView, SetMember, SetSummary, SetView, Why, WhyStep } from "../../api/index.ts";
import type { SetGeneration } from "../../engine/index.ts";
import { placementFault } from "../../home/index.ts";
import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  fieldName,
  GENERATOR_KINDS,
  generatorsIn,
  type InlineValue,
  inlineStanding,
  mapInlineValues,
  mapMembers,
  maskNumbering,
  owningSet,
  rolloutSteps,
  type SetCondition,
  setPolicy,
  TercetError,
} from "../../model/index.ts";
import { dutiesOf } from "../../policy/index.ts";
import { explainSet, originStep } from "../../why/index.ts";
import { byName, summaryOf } from "../applications/listing.ts";
import type { CallerAccess } from "../caller-access.ts";
import { shownApplication, withoutCredentials, withoutInherited, withoutSecretValues } from "../redact.ts";
import { findSet, maySet, projectOfSet } from "./access.ts";

export const heldDeletionOf = ({ status }: ApplicationSet): SetCondition | undefined =>
  status?.conditions?.find((each) => each.type === "DeletionHeld" && each.status === "True");

/** Masks what its Applications would mask, and the parameters that are named like a password. A lone `{{…}}` holds no value. */
export function shownSet(access: CallerAccess, set: ApplicationSet, members: readonly Application[]): ApplicationSet {
  const [standing, hide] = [inlineStanding(members), maskNumbering()];
  const hiding = (hidden: readonly string[]) => (value: InlineValue, place: string) =>
    hidden.includes(standing(value, place)) && !/^\{\{[^{}]*\}\}$/.test(String(value))
      ? hide(place, String(value))
      : value;
  const secret = hiding(["secret"]);
  const inParameters = (value: unknown, key = "", isParameter = false): unknown =>
    isParameter && typeof value === "string"
      ? secret(value, key)
      : mapMembers(value, (item, name) =>
          inParameters(item, name, isParameter || ["elements", "values", "input"].includes(key)),
        );
  const spec = mapInlineValues(set.spec, maySet(access, "update", set) ? secret : hiding(["secret", "unjudged"]));
  const { [ANNOTATION.lastApplied]: _copy, ...annotations } = set.metadata.annotations ?? {};
  const shown = withoutCredentials({
    ...set,
    metadata: { ...set.metadata, annotations: set.metadata.annotations && annotations, managedFields: undefined },
    spec: { ...spec, generators: inParameters(spec.generators) as typeof spec.generators },
  });
  return withoutInherited(shown, set);
}

/** A generated Application, as someone sees it who may write its set. */
export const shownGenerated = (application: Application): Application => ({
  ...shownApplication(application, { update: true, logs: true }),
  status: undefined,
});

export const whyOf = (access: CallerAccess, set: ApplicationSet, members: readonly Application[]): Why =>
  withoutCredentials(
    explainSet({ set, applications: members.map(withoutSecretValues), homeNamespace: access.backend.namespace }),
  );

export function setSummaryOf(set: ApplicationSet, members: readonly Application[], why: Why): SetSummary {
  const { name, namespace = "", deletionTimestamp } = set.metadata;
  const entries = generatorsIn(set);
  return {
    name,
    namespace,
    project: projectOfSet(set),
    generators: GENERATOR_KINDS.filter((kind) => entries.some((entry) => entry[kind])),
    applicationCount: members.length,
    state: why.state,
    why: why.summary,
    awaitsConfirmation: Boolean(heldDeletionOf(set)),
    deleting: Boolean(deletionTimestamp),
  };
}

export const originsOf = ({ origins }: SetGeneration["applications"][number]): OriginView[] =>
  origins.map(({ path, ...rest }) => ({ ...rest, field: fieldName(path) }));

/** A set is looked at most when it is broken, so a failure is an answer too. */
const generationOf = ({ backend }: CallerAccess, set: ApplicationSet): Promise<SetGeneration | TercetError> =>
  backend.generation(set).catch((error: unknown) => (error instanceof TercetError ? error : Promise.reject(error)));

/** By the Applications' names. */
const originsIn = (generation: SetGeneration | TercetError): Map<string, OriginView[]> | TercetError =>
  generation instanceof TercetError
    ? generation
    : new Map(generation.applications.map((each) => [each.application.metadata.name, originsOf(each)]));

/** The very Applications that the set asks about, or none: a part of them, or others, would pass for all that goes. */
async function askedAbout(
  access: CallerAccess,
  set: ApplicationSet,
  generation: SetGeneration | TercetError,
): Promise<string[]> {
  const [{ backend }, { namespace }, held] = [access, set.metadata, heldDeletionOf(set)];
  if (!held || generation instanceof TercetError) return [];
  const { changesFor, decideDeletion } = await import("../../appset/index.ts");
  const [home, all] = await Promise.all([backend.home(), backend.applications(namespace)]);
  const changes = changesFor({
    set,
    settings: home.settings,
    generated: generation.applications,
    live: all.filter(({ metadata }) => metadata.namespace === namespace),
    faultOf: (each) => placementFault(home, each, backend.cluster.server),
  });
  const isSame = decideDeletion(set, changes).question === held.message;
  const isWhole = isSame && changes.remove.every((each) => access.may("get", each));
  return isWhole ? changes.remove.map(({ metadata }) => metadata.name).sort() : [];
}

/** Names the generator and the file only to a caller who may see the set. */
export async function originOf(access: CallerAccess, application: Application): Promise<WhyStep | undefined> {
  const owner = owningSet(application);
  if (!owner) return undefined;
  const { name, namespace } = application.metadata;
  const set = await findSet(access, { name: owner.name, appsetNamespace: namespace }).catch((error: unknown) =>
    error instanceof TercetError ? undefined : Promise.reject(error),
  );
  const origins = set && originsIn(await generationOf(access, set));
  return originStep(owner.name, origins instanceof Map ? (origins.get(name) ?? []) : undefined);
}

const stepsOf = (set: ApplicationSet): SetView["steps"] =>
  rolloutSteps(set).map(({ matchExpressions = [], maxUpdate }) => ({
    selector: matchExpressions
      .map(({ key, operator = "", values = [] }) => `${key} ${operator.toLowerCase()} (${values.join(", ")})`)
      .join(", "),
    maxUpdate: maxUpdate?.toString(),
  }));

export async function viewOf(
  access: CallerAccess,
  set: ApplicationSet,
  members: readonly Application[],
): Promise<Omit<SetView, "permissions">> {
  const { losesFinalizer } = await import("../../appset/index.ts");
  const [generation, { settings }] = await Promise.all([generationOf(access, set), access.backend.home()]);
  const origins = originsIn(generation);
  const turns = new Map(set.status?.applicationStatus?.map((each) => [each.application, each]));
  const memberOf = (application: Application): SetMember => {
    const { name, sync, health, problem } = summaryOf(application);
    const [turn, found] = [turns.get(name), origins instanceof Map ? (origins.get(name) ?? "dropped") : []];
    return {
      name,
      sync,
      health,
      problem,
      cascades: Boolean(dutiesOf(application)?.cascade) && !(found === "dropped" && losesFinalizer(set, application)),
      dropped: found === "dropped",
      origins: Array.isArray(found) ? found : [],
      rollout: turn && { step: Number(turn.step), status: turn.status, message: turn.message },
    };
  };
  const applications = members.map(memberOf).sort(byName);
  const [held, explanation] = [heldDeletionOf(set), whyOf(access, set, members)];
  const view = withoutCredentials({
    ...setSummaryOf(set, members, explanation),
    explanation,
    applications,
    generationError: origins instanceof Map ? undefined : origins.message,
    steps: stepsOf(set),
    heldDeletion: held && {
      question: held.message,
      since: held.lastTransitionTime,
      applications: await askedAbout(access, set, generation),
    },
    deletesApplications: setPolicy(set, settings).deletes,
  });
  return withoutInherited(view, set);
}
