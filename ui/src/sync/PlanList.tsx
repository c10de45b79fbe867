import type { ReactNode } from "react";
import type { PlanView, TaskView } from "../api/types.ts";
import { Check } from "../kit/Fields.tsx";
import type { Tone } from "../kit/Status.tsx";
import { Some } from "../kit/Text.tsx";
import { counted } from "../text/format.ts";
import { objectId, objectName } from "../text/objects.ts";
import { asSelected } from "./plan.ts";

const ACTIONS: Readonly<Record<TaskView["action"] | "fail" | "replace", readonly [Tone, string]>> = {
  create: ["good", "create"],
  update: ["warn", "update"],
  hook: ["busy", "run"],
  prune: ["bad", "prune"],
  fail: ["bad", "will fail"],
  replace: ["bad", "replace"],
  keep: ["quiet", "keep"],
  none: ["quiet", "unchanged"],
};

interface PlanListProps {
  plan: PlanView;
  selection?: ReadonlySet<string>;
  onSelect?: (id: string, isSelected: boolean) => void;
}

function Planned({ plan, task, selection, onSelect }: PlanListProps & { task: TaskView }): ReactNode {
  const id = objectId(task);
  const { action, message, uncertainty } = selection?.has(id) ? asSelected(task) : task;
  const isAmong = (keys: PlanView["replaced"]): boolean => keys?.some((key) => objectId(key) === id) ?? false;
  const [tone, verb] = ACTIONS[isAmong(plan.failures) ? "fail" : isAmong(plan.replaced) ? "replace" : action];
  const note = action === "keep" && uncertainty ? `not pruned unless it is selected: ${uncertainty}` : message;
  const line = (
    <span className="planned">
      <span className={`tag ${tone}`}>{verb}</span>
      <span>
        {objectName(task)} {note && <small>{note}</small>}
      </span>
    </span>
  );
  if (!selection) return line;
  const isHook = task.action === "hook";
  return (
    <Check checked={!isHook && selection.has(id)} disabled={isHook || !onSelect} onChange={(on) => onSelect?.(id, on)}>
      {line}
    </Check>
  );
}

/** What a sync will do, wave by wave. With a selection, every object has a box to tick. */
export function PlanList({ plan, ...selecting }: PlanListProps): ReactNode {
  return plan.waves.map(({ phase, wave, tasks }) => {
    const changing = tasks.filter(({ action }) => action !== "none");
    const unchanged = tasks.filter(({ action }) => action === "none");
    return (
      <section key={`${phase} ${wave}`} className="stack tight">
        <h3 className="heads">
          {phase} wave {wave}
          {phase === "SyncFail" && ", only if the sync fails"}
        </h3>
        <Some of={selecting.selection ? [...changing, ...unchanged] : changing} step={50} noun="object">
          {(task) => <Planned key={objectId(task)} plan={plan} task={task} {...selecting} />}
        </Some>
        {!selecting.selection && unchanged.length > 0 && <small>{counted(unchanged.length, "object")} unchanged</small>}
      </section>
    );
  });
}
