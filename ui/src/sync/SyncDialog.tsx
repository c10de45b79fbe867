import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { ARGO, appUrl, send, TERCET } from "../api/http.ts";
import type { PlanView } from "../api/types.ts";
import { useApp } from "../application/context.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Check } from "../kit/Fields.tsx";
import { Loaded } from "../kit/States.tsx";
import { Revision } from "../kit/Text.tsx";
import { Changed } from "../review/Changed.tsx";
import { PlanConsequences } from "../review/Consequences.tsx";
import { planLines } from "../review/lines.ts";
import { useReview } from "../review/review.ts";
import { counted } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { PlanList } from "./PlanList.tsx";
import { chosenTasks, narrowed, prunesOf, syncRequest } from "./plan.ts";

interface SyncDialogProps {
  prune?: boolean;
  /** The one object that starts out selected. */
  only?: string;
  onClose: () => void;
}

export function SyncDialog({ only, onClose, ...given }: SyncDialogProps): ReactNode {
  const { id } = useApp();
  const [, navigate] = useLocation();
  const [prune, setPrune] = useState(given.prune ?? false);
  const [selection, setSelection] = useState(only ? new Set([only]) : undefined);
  const review = useReview<PlanView>({
    url: appUrl(TERCET, id, "/plan", { preview: true, prune }),
    act: (plan) =>
      send("POST", appUrl(ARGO, id, "/sync"), { ...syncRequest(plan, prune, selection), appNamespace: id.namespace }),
    onDone() {
      onClose();
      navigate(appPath(id, "sync"));
    },
  });
  const { shown: plan, work } = review;
  const select = (key: string, on: boolean): void =>
    setSelection(new Set([...(selection ?? []), key].filter((each) => on || each !== key)));
  const chosen = plan ? chosenTasks(plan, selection) : [];
  const prunes = prunesOf(chosen);
  return (
    <Dialog
      title={`Sync ${id.name}`}
      verb={
        prunes.length > 0
          ? `Sync and prune ${prunes.length}`
          : selection
            ? `Sync ${counted(chosen.length, "object")}`
            : "Sync"
      }
      danger={prunes.length > 0}
      disabled={!plan || plan.refused || !review.isRead || (selection && chosen.length === 0)}
      work={work}
      note={<Changed review={review} linesOf={planLines} />}
      onClose={onClose}
    >
      <div className="sync-options">
        <Check
          checked={prune}
          disabled={work.isPending}
          onChange={setPrune}
          hint="Delete the objects that have left Git."
        >
          Prune
        </Check>
        <Check
          checked={Boolean(selection)}
          disabled={work.isPending}
          onChange={(on) => setSelection(on ? new Set() : undefined)}
          hint="Runs no hooks, and leaves no history."
        >
          Only selected objects
        </Check>
      </div>
      <Loaded query={review.query} what="the plan">
        {(shown) => (
          <>
            <PlanConsequences plan={narrowed(shown, selection)} prunes={prunes} />
            <p>
              The plan at <Revision of={shown.revisions ?? []} />
            </p>
            <PlanList plan={shown} selection={selection} onSelect={work.isPending ? undefined : select} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
