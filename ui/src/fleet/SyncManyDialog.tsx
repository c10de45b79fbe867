import { type ReactNode, useMemo, useState } from "react";
import type { AppId, PlanView } from "../api/types.ts";
import { Check } from "../kit/Fields.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Failure } from "../kit/States.tsx";
import { Revision, Some } from "../kit/Text.tsx";
import { PlanConsequences } from "../review/Consequences.tsx";
import { PlanList } from "../sync/PlanList.tsx";
import { tasksOf } from "../sync/plan.ts";
import { counted, figure } from "../text/format.ts";
import { BatchDialog, type BatchProps } from "./BatchDialog.tsx";
import { appKey } from "../text/objects.ts";
import { combined, jobsOf, tallyOf, whyLeftOut } from "./combined.ts";
import { usePlans } from "./use-plans.ts";
import "../sync/sync.css";

function OnePlan({ app, plan }: { app: AppId; plan: PlanView }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="fleet-plan" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary title={appKey(app)}>
        <b>{app.name}</b> at <Revision of={plan.revisions ?? []} /> <small>{tallyOf(tasksOf(plan))}</small>
      </summary>
      {isOpen && (
        <div className="stack">
          <PlanList plan={plan} />
        </div>
      )}
    </details>
  );
}

export default function SyncManyDialog(props: BatchProps): ReactNode {
  const [prune, setPrune] = useState(false);
  const [includesHeld, setIncludesHeld] = useState(false);
  const [{ data: parts, error, refetch }, planned] = usePlans(props.apps, prune);
  const going = useMemo(
    () => parts?.filter((part) => whyLeftOut(part, includesHeld) === undefined) ?? [],
    [parts, includesHeld],
  );
  const { plan, prunes, tasks } = useMemo(() => combined(going), [going]);
  const leftOut = (parts ?? []).flatMap((part) => {
    const why = whyLeftOut(part, includesHeld);
    return why === undefined ? [] : `${part.app.name}: ${why}`;
  });
  return (
    <BatchDialog
      {...props}
      action="Sync"
      verb={`Sync${parts ? ` ${figure(going.length)}` : ""}${prunes.length > 0 ? ` and prune ${counted(prunes.length, "object")}` : ""}`}
      danger={prunes.length > 0}
      disabled={going.length === 0}
      jobs={() => jobsOf(parts ?? [], { prune, includesHeld })}
    >
      <div className="sync-options">
        <Check checked={prune} onChange={setPrune} hint="Delete the objects that have left Git.">
          Prune
        </Check>
        {parts?.some(({ hold }) => hold) && (
          <Check checked={includesHeld} onChange={setIncludesHeld} hint="Someone has held them on purpose.">
            Include frozen and rolled-back
          </Check>
        )}
      </div>
      <Failure error={error} title="Could not load the plans." retry={refetch} />
      {!parts && !error && (
        <>
          <p role="status">
            Planned {figure(planned)} of {figure(props.apps.length)}…
          </p>
          <progress className="batch" aria-label="Planning" max={props.apps.length} value={planned} />
        </>
      )}
      <PlanConsequences plan={plan} prunes={prunes} />
      <Listed tone="warn" title={`${counted(leftOut.length, "application")} will not be synced:`} lines={leftOut} />
      {going.length > 0 && (
        <div className="stack tight">
          <p className="tally">
            In {counted(going.length, "application")}: {tallyOf(tasks)}
          </p>
          <Some of={going} step={50} noun="application">
            {(part) => part.plan && <OnePlan key={appKey(part.app)} app={part.app} plan={part.plan} />}
          </Some>
        </div>
      )}
    </BatchDialog>
  );
}
