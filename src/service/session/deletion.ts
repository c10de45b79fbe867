import type { Inspection } from "../../controller/index.ts";
import {
  AwaitsConfirmation,
  compareForDeletion,
  type Comparison,
  type Context,
  deleteHooksFor,
  type Extra,
  livesOn,
  refusalsOf,
  blockerOn,
} from "../../engine/index.ts";
import {
  type Application,
  describeKey,
  isCrd,
  keyOfStatus,
  type ResourceReport,
  type ResourceBlocker,
  timestamp,
  yieldsToConfirmation,
} from "../../model/index.ts";
import type { Duties } from "../../policy/index.ts";
import type { RenderedObject } from "../../source/index.ts";

export interface DeletionPreview {
  readonly context: Context;
  readonly comparison: Comparison;
  /** Each of the application's objects, and whether it goes. */
  readonly resources: readonly ResourceReport[];
  /** What would keep the deletion from ending, or from running its hooks, and what could not be seen. */
  readonly warnings: readonly string[];
}

type Found = Pick<Extra, "key" | "version"> & { readonly blocker?: ResourceBlocker };

function fateOf({ key, version, blocker }: Found, cascades: boolean): ResourceReport {
  const object = { ...key, version, status: "OutOfSync", requiresPruning: true, fields: [] } as const;
  if (!cascades) return { ...object, action: "keep" };
  if (!blocker || blocker.cause === "terminating") return { ...object, action: "prune" };
  return yieldsToConfirmation({ blocker })
    ? { ...object, action: "prune", blocker, message: `Deleting it needs confirmation: ${blocker.why}.` }
    : { ...object, action: "keep", blocker, message: `It is kept: ${blocker.why}.` };
}

/** A CRD carries no tracking mark, so only the status tells of it. */
const definitionsOf = ({ status }: Application): Found[] =>
  (status?.resources ?? [])
    .filter((each) => isCrd(keyOfStatus(each)) && each.health?.status !== "Missing")
    .map((each) => ({
      key: keyOfStatus(each),
      version: each.version ?? "",
      blocker: { cause: "contents", why: "deleting a CRD would delete every object of its kind" },
    }));

async function hooksToRun(
  inspection: Inspection,
  context: Context,
): Promise<{ hooks: RenderedObject[]; note?: string }> {
  const hooks = await deleteHooksFor(inspection.application, { render: (pinned) => inspection.render(pinned) });
  try {
    if (hooks.length === 0 || !(await livesOn(context, { approved: false, howToApprove: "" }))) return { hooks };
    return { hooks: [], note: "Its delete hooks do not run: another application declares most of its objects." };
  } catch (error) {
    if (!(error instanceof AwaitsConfirmation)) throw error;
    return { hooks, note: `${error.message.trim()} The deletion starts only once that is confirmed.` };
  }
}

function obstacles(context: Context, { desired }: Comparison, resources: readonly ResourceReport[]): string[] {
  const hooks = desired.hooks.map(({ object }) => object);
  const undone = resources.filter(({ blocker }) => blocker?.cause === "forbidden" || blocker?.cause === "unseen");
  return [
    ...refusalsOf(context, hooks).map((refusal) => `The deletion would be stuck at a hook. ${refusal}`),
    ...undone.map((each) => `The Application stays for as long as ${describeKey(each)} cannot be deleted.`),
  ];
}

/** The guard's answer to deleting an Application. It writes nothing. */
export async function previewDeletion(inspection: Inspection, duties: Duties): Promise<DeletionPreview> {
  const { application } = inspection;
  // What an Application renders again after its deletion is no longer its own.
  const going = { ...application, metadata: { ...application.metadata, deletionTimestamp: timestamp(Date.now()) } };
  const context = { ...inspection.context(), application: going };
  const { hooks, note } = duties.hooks ? await hooksToRun(inspection, context) : { hooks: [] };
  const request = { hooks, inventory: await inspection.inventory(), cascade: duties.cascade ?? "foreground" };
  const comparison = await compareForDeletion(context, request);
  const found = [...comparison.extras, ...comparison.unseenExtras].map(
    (each): Found => ({ key: each.key, version: each.version, blocker: blockerOn(each) }),
  );
  const resources = [...found, ...definitionsOf(application)].map((each) => fateOf(each, duties.cascade !== undefined));
  const warnings = [
    ...(note ? [note] : []),
    ...obstacles(context, comparison, resources),
    ...comparison.warnings.flatMap(({ type, message }) => (type === "UnseenResourceWarning" ? message : [])),
  ];
  return { context, comparison, resources, warnings };
}
