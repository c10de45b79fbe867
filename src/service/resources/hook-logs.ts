import type { PlanView } from "../../api/index.ts";
import { type Application, type TaskView, withHookLog, withLogTail, withoutLogTail } from "../../model/index.ts";
import { evidenceAbout } from "../applications/facts.ts";
import type { CallerAccess } from "../caller-access.ts";

const MOST_FETCHED = 5;

/** Adds the end of each failed hook's log, which is stored nowhere, for a caller who may read logs. */
export async function withHookLogs(access: CallerAccess, application: Application, plan: PlanView): Promise<PlanView> {
  if (!access.may("get", application, "logs")) return plan;
  const failed = plan.waves
    .flatMap(({ tasks }) => tasks)
    .filter(
      ({ action, state, message = "" }) =>
        action === "hook" && state === "failed" && withoutLogTail(message) === message,
    );
  const told = new Map<TaskView, string>();
  let { message } = plan;
  for (const task of failed.slice(0, MOST_FETCHED)) {
    const log = (await evidenceAbout(access, application, task, true))?.pod?.log;
    if (!log || !task.message) continue;
    told.set(task, withLogTail(task.message, log.split("\n")));
    message = withHookLog(message, task.name, task.message, log.split("\n"));
  }
  const withLog = (task: TaskView): TaskView => ({ ...task, message: told.get(task) ?? task.message });
  return { ...plan, message, waves: plan.waves.map((wave) => ({ ...wave, tasks: wave.tasks.map(withLog) })) };
}
