import { afterSync, childrenAmong, forecast } from "../../engine/index.ts";
import { findProject, type Home } from "../../home/index.ts";
import { type Application, automationOf, type PlannedResource, yieldsToConfirmation } from "../../model/index.ts";
import { type Compared, hooksOf } from "../../service/index.ts";
import { automationFor } from "./automation.ts";
import { isOwnSet, setSubjectsOf, subjectsOf } from "./children.ts";
import type { Subject } from "./family.ts";
import { entryOf, type PlanResult } from "./result.ts";

const IN_TURN = {
  applies: true,
  prunes: false,
  words: "Its set would sync it when its step of the rollout has its turn.",
};

function notesOn({ before: present, parent }: Subject, after: Compared, before: Compared | undefined): string[] {
  const notes = [
    before &&
      before.context.server !== after.context.server &&
      `Its destination changes. Its objects in ${before.context.server} stay there, unmanaged.`,
    present && !before && "It cannot be compared without the merge, so every difference is put down to the merge.",
    parent?.automatic === false &&
      present &&
      automationOf(present.spec) &&
      `Until ${parent.awaits ?? `${parent.name} is synced`}, it goes on syncing by itself with its present spec, merged files included.`,
  ];
  return notes.filter((note) => typeof note === "string");
}

/** Where no project can be read, none is missed. */
const projectNotes = (home: Home, { spec }: Application): string[] =>
  home.projects.length === 0 || findProject(home, spec.project)
    ? []
    : [`The project "${spec.project}" is not in the cluster, and no controller syncs the application until it is.`];

/** What a sync would do to an application that the merge adds or changes. */
export async function planChange(
  home: Home,
  subject: Subject,
  after: Compared,
  before?: Compared,
): Promise<PlanResult> {
  const { context, comparison } = after;
  const { parent } = subject;
  const present = before?.context.server === context.server ? before.comparison : undefined;
  const { refusal, warnings, overLimit, ...found } = await forecast(context, { before: present, after: comparison });
  const own = parent?.set?.rolls ? IN_TURN : await automationFor(context, comparison, home, overLimit);
  const isAutomated = Boolean(automationOf(context.application.spec)?.prune);
  const asks = (each: PlannedResource): boolean =>
    each.blocker?.cause === "confirm" ||
    (overLimit && each.action === "prune") ||
    (isAutomated && !each.extraneous && yieldsToConfirmation(each));
  const marked = (each: PlannedResource): PlannedResource => (asks(each) ? { ...each, needsConfirmation: true } : each);
  // What has long left Git is deleted because of the merge, if that sets off a sync that prunes.
  const isSetOff = (each: PlannedResource): boolean => own.prunes && each.action === "prune" && !asks(each);
  const changes = [...found.changes, ...found.drift.filter(isSetOff)].map(marked);
  const drift = found.drift.filter((each) => !isSetOff(each)).map(marked);
  const isFree = parent?.automatic ?? true;
  const [applies, prunes] = [isFree && own.applies, isFree && own.prunes];
  const wanted = comparison.targets
    .filter(({ manifest }) => childrenAmong([manifest], context, home).length > 0)
    .map((target) => ({ after: afterSync(target), live: target.live }));
  const extras = comparison.extras.map(({ live }) => live);
  const unwanted = childrenAmong(extras, context, home);
  const { name } = context.application.metadata;
  return {
    planned: entryOf(subject, {
      automatic: applies,
      sync: isFree
        ? own.words
        : `This waits until ${parent?.awaits ?? `someone syncs ${parent?.name}`}. Then ${own.words.charAt(0).toLowerCase()}${own.words.slice(1)}`,
      error: refusal,
      changes,
      drift,
      hooks: hooksOf(comparison, present, "sync"),
      warnings: [...projectNotes(home, context.application), ...notesOn(subject, after, before), ...warnings],
    }),
    children: subjectsOf({ parent: name, applies, prunes, wanted, unwanted, changes, drift }),
    sets: setSubjectsOf({
      parent: name,
      applies,
      prunes,
      wanted: comparison.targets
        .filter(({ manifest }) => isOwnSet(manifest, context, home))
        .map((target) => ({ after: afterSync(target), live: target.live })),
      unwanted: extras.filter((each) => isOwnSet(each, context, home)),
      changes,
      drift,
    }),
  };
}
