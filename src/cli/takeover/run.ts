import { type Cluster, UnreachableError } from "../../cluster/index.ts";
import { concluded } from "../../explain/index.ts";
import { messageOf, printable, TercetError } from "../../model/index.ts";
import {
  carryOut,
  type Found,
  isArgoOn,
  type MoveChoices,
  type Outcome,
  OvertakenError,
  planMove,
  planUndo,
  refusalsOf,
  survey,
  type TakeoverPlan,
} from "../../setup/index.ts";
import { counted, doctorText } from "../../views/index.ts";
import { ask } from "../ask.ts";
import { refOf, withClusterAlone } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import type { PluginFlags } from "../flags/target.ts";
import { note, say, styleFor, warn } from "../output/terminal.ts";
import { doctorFindings, type Findings } from "./examine.ts";

export interface TakeoverFlags extends ClusterFlags, PluginFlags {
  readonly image?: string;
  readonly replicas?: number;
  readonly hold?: readonly string[];
  readonly undo?: boolean;
  readonly force?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly timeout: number;
}

const NO_FINDINGS: Findings = { installation: [], applications: [] };
const CUT_OFF = 'Run "tercet takeover" to go on, or "tercet takeover --undo" to go back.';

const print = (lines: readonly string[]): void => void process.stdout.write(`${lines.map(printable).join("\n")}\n`);

async function agrees(question: string, preset: boolean): Promise<boolean> {
  const otherwise = "Nothing was changed, since there is no terminal to ask on. To carry out this plan, add --yes.";
  const answer = (await ask(`${question} ${preset ? "[Y/n]" : "[y/N]"} `, otherwise)).trim();
  return preset ? !/^no?$/i.test(answer) : /^y(?:es)?$/i.test(answer);
}

/** Prints the findings and the plan, and says whether to carry it out. */
async function isApproved(
  cluster: Cluster,
  plan: TakeoverPlan,
  doctor: Findings,
  flags: TakeoverFlags,
): Promise<boolean> {
  const { namespace } = flags;
  const installation = [...plan.findings, ...(await refusalsOf(cluster, plan)), ...doctor.installation];
  const report = concluded({ namespace, complete: true, installation, applications: doctor.applications });
  const { blocker, unchecked } = report.counts;
  const canHold = doctor.applications.some(({ findings }) => findings.some(({ severity }) => severity === "blocker"));
  const summary = blocker
    ? `Blocked by ${counted(blocker, "finding")}, so nothing was changed.${canHold ? " --hold NAME leaves an application frozen, and moves the rest." : ""}`
    : `Nothing blocks it.${unchecked ? " What could not be checked from here is checked in the cluster, before Tercet may sync." : ""}`;
  print([
    `The plan for the namespace ${namespace} on ${cluster.server}:`,
    ...plan.stages.flatMap(({ title, steps }, at) => [
      "",
      `${at + 1}. ${title}`,
      ...steps.map(({ says }) => `   ${says}`),
    ]),
    "",
  ]);
  process.stdout.write(doctorText({ ...report, summary }, styleFor(process.stdout)));
  if (blocker) process.exitCode = 1;
  if (blocker || flags.dryRun) return false;
  if (flags.yes || (await agrees("Carry out this plan?", false))) return true;
  note("Nothing was changed.");
  process.exitCode = 1;
  return false;
}

async function perform(cluster: Cluster, found: Found, plan: TakeoverPlan, flags: TakeoverFlags): Promise<Outcome> {
  const outcome = await carryOut(cluster, found, plan, {
    timeoutMs: flags.timeout,
    onStage: ({ title }) => say(["", title]),
    onStep: ({ says }) => say([`   ${printable(says)}`]),
  });
  say([""]);
  for (const { application, message, grave } of outcome.differences)
    (grave ? warn : note)(`${application} ${message}.`);
  if (outcome.unchecked.length > 0)
    warn(`A sync ran during the move, so these verdicts were not checked: ${outcome.unchecked.join(", ")}.`);
  return outcome;
}

function sameness({ compared, differences }: Outcome): string {
  if (compared === 0) return "";
  const all = counted(compared, "application");
  return differences.length > 0
    ? ` Of ${all}, ${compared - differences.length} have the verdict that they had.`
    : ` The verdicts of ${all} are what they were.`;
}

async function undo(cluster: Cluster, flags: TakeoverFlags): Promise<void> {
  const found = await survey(cluster, flags.namespace);
  const plan = planUndo(found, flags);
  if (!(await isApproved(cluster, plan, NO_FINDINGS, flags))) return;
  const outcome = await perform(cluster, found, plan, flags).catch((error: unknown) => {
    throw error instanceof TercetError ? new TercetError(`${error.message}\n${CUT_OFF}`) : error;
  });
  print([`Argo CD is in charge again.${sameness(outcome)}`]);
  if (outcome.differences.some(({ grave }) => grave)) process.exitCode = 1;
}

/** After a move that has failed. Tercet's automation has not run, so there is nothing to ask about. */
async function goBack(cluster: Cluster, flags: TakeoverFlags): Promise<void> {
  const found = await survey(cluster, flags.namespace);
  const plan = found.record && planUndo(found);
  const obstacle = plan?.findings.find(({ severity }) => severity === "blocker");
  if (obstacle) throw new TercetError(`The move cannot be taken back. ${obstacle.message}\n${CUT_OFF}`);
  if (plan) await perform(cluster, found, plan, flags);
  print(["The move was taken back, and Argo CD is in charge."]);
  process.exitCode = 1;
}

/** Carries out the move, and does what is safe where it fails. */
async function moveOrGoBack(cluster: Cluster, found: Found, choices: MoveChoices, flags: TakeoverFlags): Promise<void> {
  const outcome = await perform(cluster, found, planMove(found, choices), flags).catch(async (error: unknown) => {
    if (!(error instanceof TercetError) || error instanceof OvertakenError) throw error;
    // Once the check has passed, Tercet may have synced, and going back is the user's to decide.
    if (error instanceof UnreachableError || isInCharge(await survey(cluster, flags.namespace)))
      throw new TercetError(`${error.message}\n${CUT_OFF}`);
    warn(messageOf(error));
  });
  if (!outcome) {
    const question =
      "Take the move back? Otherwise all stays as it is for you to look at, and the freezes end in an hour.";
    if (flags.yes || (await agrees(question, true))) return goBack(cluster, flags);
    throw new TercetError(`The move is not finished. ${CUT_OFF}`);
  }
  const { held = [] } = choices;
  if (!outcome.isStopped) {
    const frozen =
      held.length > 0
        ? [`Still frozen: ${held.join(", ")}. See "tercet app diff NAME", and then "tercet app unfreeze NAME".`]
        : [];
    return print([`Tercet is in charge.${sameness(outcome)} To go back: tercet takeover --undo`, ...frozen]);
  }
  const differing = outcome.differences.filter(({ grave }) => grave).map(({ application }) => application);
  note(
    `Tercet's verdict differs for ${counted(differing.length, "application")}. It has not synced these. "tercet why NAME" says more while Tercet runs, and --hold NAME moves the rest.`,
  );
  if (flags.yes || (await agrees("Go back to Argo CD? Otherwise these stay frozen, and the move goes on.", true)))
    return goBack(cluster, flags);
  return moveOrGoBack(
    cluster,
    await survey(cluster, flags.namespace),
    { ...choices, held: [...held, ...differing] },
    flags,
  );
}

const isInCharge = (found: Found): boolean => Boolean(found.record?.checked) && !isArgoOn(found);

async function move(cluster: Cluster, flags: TakeoverFlags): Promise<void> {
  const held = (flags.hold ?? [])
    .map((name) => refOf(name, {}))
    .map(({ name, appNamespace = flags.namespace }) => `${appNamespace}/${name}`);
  const choices = { image: flags.image, replicas: flags.replicas, held };
  const found = await survey(cluster, flags.namespace);
  const plan = planMove(found, choices);
  if (plan.stages.length === 0) return print(["Tercet is in charge, and nothing is left to do."]);
  // Once Argo CD is stopped, the statuses are no longer its own, and the record has its verdicts.
  const isDue = found.applications.length > 0 && (isArgoOn(found) || !found.record?.verdicts);
  if (isDue) note(`Checking ${counted(found.applications.length, "application")}…`);
  const doctor = isDue ? await doctorFindings(cluster, found, { held, plugin: flags.plugin }) : NO_FINDINGS;
  if (await isApproved(cluster, plan, doctor, flags)) await moveOrGoBack(cluster, found, choices, flags);
}

export async function takeover(flags: TakeoverFlags): Promise<void> {
  if (flags.force && !flags.undo)
    throw new TercetError("--force goes with --undo. To move past an application, use --hold NAME.");
  if (flags.replicas === 0) throw new TercetError("--replicas 0 would leave no controller. Give 1 or more.");
  await withClusterAlone(flags, (cluster) => (flags.undo ? undo : move)(cluster, flags));
}
