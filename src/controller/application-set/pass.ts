import {
  DELETION_HELD,
  GenerationError,
  needsFinalizer,
  type Rollout,
  type SetFault,
  type SetOutcome,
  statusAfter,
  statusAhead,
} from "../../appset/index.ts";
import type { SetGeneration, SetReading } from "../../engine/index.ts";
import type { Home } from "../../home/index.ts";
import {
  ANNOTATION,
  type ApplicationSet,
  annotationOf,
  FINALIZER,
  freezeOf,
  jsonEqual,
  messageOf,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { type Pass, removeDropped } from "./dropped.ts";
import { applicationsOf, planFor, type SetPlan } from "./plan.ts";
import { dueIn, type HeadsCheck, rolloutFor, startTurns } from "./rollout.ts";
import type { SetServices } from "./services.ts";

/** What a pass has found, before it writes anything. */
export type Survey =
  | { readonly error: GenerationError }
  | {
      readonly error?: undefined;
      readonly generation: SetGeneration;
      readonly plan: SetPlan;
      readonly rollout?: Rollout;
    };

export async function survey(
  services: SetServices,
  set: ApplicationSet,
  reading: SetReading,
  heads: HeadsCheck,
): Promise<Survey> {
  try {
    const generation = await services.generations.of(set, reading);
    const plan = await planFor(services, reading.home, set, generation);
    return {
      generation,
      plan,
      rollout: await rolloutFor(services, reading.home, set, generation.applications, plan, heads),
    };
  } catch (error) {
    if (error instanceof GenerationError) return { error };
    // Such as a rule of ignoreApplicationDifferences that does not parse.
    return { error: new GenerationError("ApplicationGenerationFromParamsError", messageOf(error), error) };
  }
}

function faultAmong(written: readonly SetFault[], { refused }: SetPlan): SetFault | undefined {
  const refusals = refused.map(
    ({ message, isTaken }): SetFault => ({
      reason: isTaken ? "UpdateApplicationError" : "ApplicationValidationError",
      message,
    }),
  );
  const [first, ...others] = [...written.toSorted((a, b) => (a.message < b.message ? -1 : 1)), ...refusals];
  return (
    first && {
      ...first,
      message: someOf(
        [first, ...others].map(({ message }) => message),
        "\n",
        5,
      ),
    }
  );
}

function outcomeOf(services: SetServices, set: ApplicationSet, found: Survey, faults: readonly SetFault[]): SetOutcome {
  const applications = applicationsOf(services, set);
  if (found.error) return { isGenerated: false, fault: found.error, applications };
  const { plan, rollout } = found;
  return { isGenerated: true, fault: faultAmong(faults, plan), question: plan.question, rollout, applications };
}

/** Without it, the garbage collector would take a frozen Application along with its set. */
const lacksFinalizer = (services: SetServices, set: ApplicationSet, { settings }: Home): boolean =>
  !set.metadata.finalizers?.includes(FINALIZER.resources) &&
  (needsFinalizer(set, settings) || applicationsOf(services, set).some((each) => freezeOf(each)));

/** Whether a pass would write anything, and whether that is more than the wording or the details of the status. */
export function workIn(
  services: SetServices,
  home: Home,
  set: ApplicationSet,
  found: Survey,
): "none" | "status" | "urgent" {
  const status = statusAfter(set, home.settings, outcomeOf(services, set, found, []), services.clock.now());
  const verdictOf = (each: ApplicationSet["status"]): unknown =>
    each?.conditions?.find(({ type }) => type === "ErrorOccurred")?.status;
  const writes = found.error
    ? []
    : [found.plan.create, found.plan.update, found.plan.remove, found.plan.recalled, dueIn(found.rollout, found.plan)];
  const isUrgent =
    writes.some(({ length }) => length > 0) ||
    verdictOf(status) !== verdictOf(set.status) ||
    lacksFinalizer(services, set, home) ||
    annotationOf(set, ANNOTATION.setRefresh) !== undefined;
  return isUrgent ? "urgent" : jsonEqual(status, set.status) ? "none" : "status";
}

const questionOf = ({ status }: ApplicationSet): string | undefined =>
  status?.conditions?.find(({ type }) => type === DELETION_HELD)?.message;

/** Writes what a pass has found. What is new comes first, so that a renamed Application can take over its objects. */
export async function carryOut(pass: Pass, found: Survey): Promise<SetOutcome> {
  const { services, record, writes, reading } = pass;
  const { clock } = services;
  if (lacksFinalizer(services, record.set, reading.home))
    await record.setFinalizers((finalizers) => [...new Set([...finalizers, FINALIZER.resources])]);
  if (!found.error) {
    const { generation, plan, rollout } = found;
    // A confirmation counts for one question: not for the next, whatever time it holds.
    const dropApproval = async (): Promise<void> => {
      if (annotationOf(record.set, ANNOTATION.deletionApproved) !== undefined)
        await record.annotate({ [ANNOTATION.deletionApproved]: null });
    };
    if (plan.question && plan.question !== questionOf(record.set)) await dropApproval();
    await record.storeStatus(statusAhead(record.set, { question: plan.question, rollout }, clock.now()));
    // An Application that has just lost its owner to `--cascade=orphan` must not be taken over again.
    if (plan.update.length + plan.create.length > 0) await record.reread();
    await writes.disarm(plan.recalled);
    await writes.update(plan.update);
    await writes.create(plan.create.map(({ application }) => application));
    if (rollout) await startTurns(writes, rollout, generation.applications, plan);
    await removeDropped(pass, plan.remove);
  }
  const outcome = outcomeOf(services, record.set, found, writes.faults);
  // What it has failed to write is not up to date, and the next pass follows at once.
  if (!writes.isBehind) await record.storeStatus(statusAfter(record.set, reading.home.settings, outcome, clock.now()));
  return outcome;
}
