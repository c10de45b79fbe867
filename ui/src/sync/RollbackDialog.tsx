import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { appUrl, send, TERCET } from "../api/http.ts";
import type { HistoryEntry, PlanView } from "../api/types.ts";
import { useApp } from "../application/context.ts";
import { isAutomated } from "../application/facts.ts";
import { Commit } from "../application/History.tsx";
import { Dialog } from "../kit/Dialog.tsx";
import { Check } from "../kit/Fields.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Loaded } from "../kit/States.tsx";
import { Changed } from "../review/Changed.tsx";
import { PlanConsequences } from "../review/Consequences.tsx";
import { planLines } from "../review/lines.ts";
import { useReview } from "../review/review.ts";
import { appPath } from "../text/links.ts";
import { PlanList } from "./PlanList.tsx";
import { prunesOf, reviewedOf, tasksOf } from "./plan.ts";
import { restoredSources } from "./rollback.ts";

export function RollbackDialog({ entry, onClose }: { entry: HistoryEntry; onClose: () => void }): ReactNode {
  const { id, app } = useApp();
  const [, navigate] = useLocation();
  const [prune, setPrune] = useState(false);
  const review = useReview<PlanView>({
    url: appUrl(TERCET, id, "/plan", { preview: true, rollback: entry.id, prune }),
    act: (plan) => send("POST", appUrl(TERCET, id, "/rollback"), { id: entry.id, prune, reviewed: reviewedOf(plan) }),
    onDone() {
      onClose();
      navigate(appPath(id, "sync"));
    },
  });
  const { shown: plan, work } = review;
  const prunes = plan ? prunesOf(tasksOf(plan)) : [];
  return (
    <Dialog
      title={`Roll ${id.name} back to #${entry.id}?`}
      verb={prunes.length > 0 ? `Roll back and prune ${prunes.length}` : "Roll back"}
      danger={prunes.length > 0}
      disabled={!plan || plan.refused || !review.isRead}
      work={work}
      note={<Changed review={review} linesOf={planLines} />}
      onClose={onClose}
    >
      <Commit entry={entry} />
      <p>
        The cluster gets this revision again, and no hooks run. Git and the Application stay as they are.
        {isAutomated(app) && " Automated sync leaves it so until Git renders something new or someone syncs."}
      </p>
      <Listed
        tone="warn"
        title="It uses the source that the Application had then:"
        lines={restoredSources(app, entry)}
      />
      <Check
        checked={prune}
        disabled={work.isPending}
        onChange={setPrune}
        hint="Delete the objects that this revision does not have."
      >
        Prune
      </Check>
      <Loaded query={review.query} what="the plan">
        {(shown) => (
          <>
            <PlanConsequences plan={shown} prunes={prunes} />
            <PlanList plan={shown} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
