import type { AppId, ApplicationSummary, PlanView, TaskView } from "../api/types.ts";
import { prunesOf, syncRequest, tasksOf } from "../sync/plan.ts";
import { figure } from "../text/format.ts";
import type { Job } from "./batch.ts";
import { syncJob } from "./jobs.ts";

/** One application's part of a combined plan. */
export interface Part {
  readonly app: AppId;
  readonly plan?: PlanView;
  /** Why there is no plan. */
  readonly error?: string;
  /** What someone has put in place, and a sync would override. */
  readonly hold?: string;
}

export function holdOf({ freeze, rollback }: Partial<ApplicationSummary> = {}): string | undefined {
  if (freeze) return `It is frozen: ${freeze.reason}`;
  return rollback && "It is rolled back, and a sync would end that.";
}

export function whyLeftOut({ plan, error, hold }: Part, includesHeld: boolean): string | undefined {
  if (!plan) return error ?? "There is no plan.";
  if (plan.refused || !plan.digest) return plan.message;
  return includesHeld ? undefined : hold;
}

/** Each sync carries the digest of its own plan, so the server refuses any that is no longer what was shown. */
export const jobsOf = (parts: readonly Part[], choices: { prune: boolean; includesHeld: boolean }): Job[] =>
  parts.map((part) => {
    const skip = whyLeftOut(part, choices.includesHeld);
    return skip === undefined ? syncJob(part.app, syncRequest(part.plan, choices.prune)) : { app: part.app, skip };
  });

/** The warnings of all plans as those of one. Each object says whose it is. */
export function combined(parts: readonly Part[]): { plan: PlanView; prunes: TaskView[]; tasks: TaskView[] } {
  const all = <T extends { name: string }>(pick: (plan: PlanView) => readonly T[] | undefined): T[] =>
    parts.flatMap(({ app, plan }) =>
      ((plan && pick(plan)) ?? []).map((each) => ({ ...each, name: `${each.name} (of ${app.name})` })),
    );
  const waiting = parts.filter(({ plan }) => plan?.needsConfirmation);
  const tasks = all(tasksOf);
  const plan = {
    attempt: 0,
    attempts: [],
    waves: [],
    failures: all(({ failures }) => failures),
    replaced: all(({ replaced }) => replaced),
    leftOut: all(({ leftOut }) => leftOut),
    children: parts.flatMap((part) => part.plan?.children ?? []),
    needsConfirmation: waiting.length > 0,
    message: waiting.map((part) => `${part.app.name}: ${part.plan?.message}`).join("\n"),
  };
  return { plan, prunes: prunesOf(tasks), tasks };
}

const VERBS = { create: "to create", update: "to update", prune: "to prune", hook: "to run", keep: "to keep" };

/** Such as `2 to create, 1 to prune`. */
export function tallyOf(tasks: readonly TaskView[]): string {
  const counts = Object.entries(VERBS).flatMap(([wanted, words]) => {
    const { length } = tasks.filter(({ action }) => action === wanted);
    return length > 0 ? `${figure(length)} ${words}` : [];
  });
  return counts.join(", ") || "nothing to change";
}
