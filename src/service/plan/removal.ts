import { dutiesOf } from "../../controller/index.ts";
import { compare, type Extra } from "../../engine/index.ts";
import { FINALIZER, type PlannedResource } from "../../model/index.ts";
import type { Rendered } from "../../source/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";
import { Session } from "../session.ts";
import type { Workbench } from "../workbench.ts";
import { childrenAmong, subjectsOf } from "./children.ts";
import { applicationOf, type Subject } from "./family.ts";
import { entryOf, hooksOf, type Outcome } from "./outcome.ts";

const NOTHING: Rendered = {
  revisions: [],
  sourceTypes: [],
  counts: [],
  slips: [],
  digest: "",
  warnings: [],
  objects: () => [],
};

function fateOf({ key, version, protection }: Extra, cascades: boolean): PlannedResource {
  const object = { ...key, version, status: "OutOfSync", requiresPruning: true, fields: [] } as const;
  if (!cascades) return { ...object, action: "keep" };
  if (protection.kind === "keep") return { ...object, action: "keep", message: `It is kept: ${protection.why}.` };
  return {
    ...object,
    action: "prune",
    message: protection.kind === "confirm" ? "Deleting it needs confirmation." : undefined,
  };
}

/** What goes with an Application that its parent deletes. The finalizers in the cluster decide, not those in Git. */
export async function lookAtRemoval(workbench: Workbench, subject: Subject): Promise<Outcome> {
  const application = applicationOf(subject);
  const { name: parent, automatic = false } = subject.parent ?? {};
  const { cascade, hooks } = dutiesOf(application) ?? {};
  const inspection = Session.on(workbench, application).inspection();
  const context = inspection.context();
  const deleteHooks = (hooks ? await inspection.render({}) : NOTHING)
    .objects()
    .filter(({ object }) => hookPhasesOf(object)?.some((phase) => phase.endsWith("Delete")));
  const comparison = await compare(context, { ...NOTHING, objects: () => deleteHooks }, { deleting: true });
  const changes = comparison.extras.map((extra) => fateOf(extra, cascade !== undefined));
  const sync = [
    automatic ? `${parent} would delete it by itself.` : `It would stay until someone has ${parent} delete it.`,
    cascade
      ? "Its finalizer deletes its objects too."
      : `Its objects would stay, unmanaged: it lacks the finalizer ${FINALIZER.resources}.`,
  ].join(" ");
  const warnings = comparison.warnings.flatMap(({ type, message }) =>
    type === "UnseenResourceWarning" ? message : [],
  );
  const unwanted = childrenAmong(
    comparison.extras.map(({ live }) => live),
    context,
    workbench.home,
  );
  const brood = { parent: application.metadata.name, applies: false, prunes: automatic, wanted: [], unwanted, changes };
  return {
    planned: entryOf(subject, {
      automatic,
      sync,
      changes,
      hooks: hooksOf(comparison, undefined, "deletion"),
      warnings,
    }),
    server: context.server,
    children: subjectsOf(brood),
  };
}
