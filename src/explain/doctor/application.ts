import type { Finding } from "../../api/index.ts";
import { type Comparison, maskOf, summarize } from "../../engine/index.ts";
import { findProject, type Home } from "../../home/index.ts";
import {
  type Application,
  describeKey,
  differencesOf,
  type DiffReport,
  isUnderWay,
  jsonEqual,
  keyId,
  keyOfStatus,
  sourcesOf,
  type SyncStatus,
  TercetError,
} from "../../model/index.ts";
import { decide, isSkipped } from "../../policy/index.ts";
import {
  compared,
  type Compared,
  evidenceAbout,
  isComparedToSpec,
  planOf,
  shownDiff,
  type CallerAccess,
} from "../../service/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { type Facts, suspectOf } from "../../why/index.ts";
import { falseOutOfSync, unexpectedChanges, unsharedComplaints, wouldChange } from "./disagreement.ts";
import { failureFinding, keyFinding } from "./failure.ts";
import { fightOver, isOnlyContested, repeatedHeals } from "./fights.ts";
import { objectFindings, warningFindings } from "./objects.ts";
import { storedOperation, storedText } from "./stored.ts";
import { troubleOf } from "./trouble.ts";

/** The conditions that only a controller can know of, since they come from what it has tried. */
const REMEMBERED = /^(?:SyncError|Deletion|Dependency|Rollback)/;

/** Whether the stored status speaks of this spec, and of a cluster at rest. */
function isSettled(application: Application): boolean {
  const { metadata, status } = application;
  return (
    !metadata.deletionTimestamp &&
    !isUnderWay(status?.operationState) &&
    !isSkipped(application) &&
    (sourcesOf(status?.sync?.comparedTo ?? {}).length === 0 || isComparedToSpec(application))
  );
}

/** The diff to hold against the stored status: that of its revision, since a commit that it has not seen is no dispute. */
async function diffAsStored(
  access: CallerAccess,
  application: Application,
  latest: Compared,
  diff: DiffReport,
): Promise<DiffReport | undefined> {
  if (!isSettled(application)) return undefined;
  const revisions = revisionsOf(application.status?.sync);
  const isSame = !revisions || jsonEqual(revisions, latest.comparison.rendered.revisions);
  if (isSame || application.status?.sync?.status === "Unknown") return diff;
  const choice = { revisions: [...revisions], sourcePositions: revisions.map((_, index) => index + 1) };
  try {
    return shownDiff(await access.inspect(application, (inspection) => compared(inspection, choice)), true);
  } catch (error) {
    if (error instanceof TercetError) return diff;
    throw error;
  }
}

/** The facts for "why": Tercet's own verdicts beside the stored operation, less the objects that are told of elsewhere. */
async function factsFor(
  home: Home,
  { context, comparison }: Compared,
  whole: DiffReport,
  told: ReadonlySet<string>,
): Promise<Facts> {
  const { application } = context;
  const own = await summarize(context, comparison);
  const mask = maskOf(context, comparison);
  const open = whole.resources
    .filter((each) => each.status === "OutOfSync" && !told.has(keyId(each)))
    .map((each) => ({ ...each, fields: differencesOf(each) }));
  const status: SyncStatus = open.length > 0 && whole.status !== "Synced" ? "OutOfSync" : "Synced";
  const resources = own.resources.filter((each) => each.status !== "Unknown");
  const ailing = resources.find((each) => each.health?.status === "Degraded")?.health;
  const isUnjudged = whole.status === "Unknown" || (own.health.status === "Missing" && status === "Synced");
  const project = findProject(home, application.spec.project);
  const decision = decide({ application, summary: { ...own, status }, project, now: Date.now() });
  const { conditions = [], operationState } = application.status ?? {};
  const judged: Application = {
    ...application,
    status: {
      sync: { status, revision: whole.revision, revisions: whole.revisions && [...whole.revisions] },
      health: isUnjudged ? (ailing ?? { status: "Healthy" }) : own.health,
      resources: resources.filter((each) => !told.has(keyId(keyOfStatus(each))) || each.health?.status !== "Missing"),
      operationState: operationState && storedOperation(operationState, mask),
      conditions: [
        ...conditions
          .filter(({ type }) => REMEMBERED.test(type))
          .map((each) => ({ ...each, message: storedText(each.message, mask) })),
        ...(status === "OutOfSync" ? own.conditions.filter(({ type }) => type === "UnsyncableResourceWarning") : []),
        ...decision.conditions.filter(({ type }) => type === "SyncWindowWarning"),
      ],
    },
  };
  const diff = { ...whole, resources: open };
  return { application: judged, homeNamespace: home.namespace, plan: planOf(judged, undefined), diff };
}

const MOST_FAILURES = 3;

function uncompared(application: Application, { resources }: DiffReport, { targets }: Comparison): Finding[] {
  const codes = new Map(targets.map(({ key, problemCode }) => [keyId(key), problemCode]));
  const all = resources
    .filter(({ status }) => status === "Unknown")
    .map((each) => failureFinding(application, `${describeKey(each)}: ${each.message}`, codes.get(keyId(each))));
  return all.filter(
    ({ severity }, index) => all.slice(0, index).filter((each) => each.severity === severity).length < MOST_FAILURES,
  );
}

/** Compares one application, and holds the result against its stored status. It throws where it cannot compare. */
export async function diagnose(
  access: CallerAccess,
  home: Home,
  application: Application,
): Promise<{ sync: SyncStatus; findings: Finding[] }> {
  const latest = await access.inspect(application, (inspection) => compared(inspection, { latest: true }));
  const diff = shownDiff(latest, true);
  const asStored = await diffAsStored(access, application, latest, diff);
  const differing = new Set(diff.resources.filter(({ status }) => status === "OutOfSync").map(keyId));
  const unexpected = asStored
    ? unexpectedChanges(application, asStored).filter((each) => differing.has(keyId(each)))
    : [];
  const fights = diff.resources.flatMap((resource) => fightOver(application, resource));
  const phantoms = asStored ? falseOutOfSync(application, asStored, home.namespace) : [];

  const contested = diff.resources.filter((resource) => isOnlyContested(application, resource));
  const told = new Set([...unexpected, ...contested].map(keyId));
  const facts = await factsFor(home, latest, diff, told);
  const suspect = suspectOf(facts);
  // A report gets pasted into tickets, so it holds no logs.
  const evidence = suspect && (await evidenceAbout(access, application, suspect, false));
  const now = Date.now();
  return {
    sync: diff.status,
    findings: [
      ...uncompared(application, diff, latest.comparison),
      ...(latest.comparison.rendered.byOwnKey ?? []).map((file) => keyFinding(application, file)),
      ...wouldChange(application, unexpected, home.namespace),
      ...troubleOf({ ...facts, evidence }, now),
      ...phantoms,
      ...unsharedComplaints(application, diff.status, latest.comparison.health.status),
      ...fights,
      ...(fights.length + phantoms.length === 0 ? repeatedHeals(application, now) : []),
      ...objectFindings(latest, home.namespace),
      ...warningFindings(application, diff.warnings),
    ],
  };
}
