import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { ARGO, appUrl, get, send, TERCET } from "../api/http.ts";
import type { PlanView, TaskView } from "../api/types.ts";
import { useApp } from "../application/context.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Check } from "../kit/Fields.tsx";
import { Loaded, Notice } from "../kit/States.tsx";
import { Revision } from "../kit/Text.tsx";
import { counted } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { objectName } from "../text/objects.ts";
import { PlanList } from "./PlanList.tsx";
import { chosenTasks, isAsAgreed, prunesOf, syncRequest } from "./plan.ts";

function Warnings({ plan, prunes }: { plan: PlanView; prunes: readonly TaskView[] }): ReactNode {
  if (plan.refused) {
    return (
      <Notice tone="bad" title="This sync would not start.">
        {plan.message}
      </Notice>
    );
  }
  return (
    <>
      {prunes.length > 0 && (
        <Notice tone="bad" title={`${counted(prunes.length, "object")} will be deleted from the cluster:`}>
          <span className="doomed">
            {prunes.map((task) => `${objectName(task)}${task.message ? `: ${task.message}` : ""}`).join("\n")}
          </span>
        </Notice>
      )}
      {plan.leftOut && plan.leftOut.length > 0 && (
        <Notice tone="warn" title={`The sync leaves out ${counted(plan.leftOut.length, "object")}:`}>
          <span className="doomed">{plan.leftOut.map((each) => `${objectName(each)}: ${each.why}`).join("\n")}</span>
        </Notice>
      )}
      {plan.needsConfirmation && (
        <Notice tone="warn" title="The sync will wait for your confirmation.">
          {plan.message}
        </Notice>
      )}
    </>
  );
}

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
  const url = appUrl(TERCET, id, "/plan", { preview: true, prune });
  const preview = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<PlanView>(url, signal),
    placeholderData: keepPreviousData,
    // The plan must not change under the reader's eyes.
    staleTime: "static",
    gcTime: 0,
  });
  const plan = preview.isPlaceholderData ? undefined : preview.data;
  const work = useMutation({
    async mutationFn() {
      const { data: latest } = await preview.refetch({ throwOnError: true });
      if (!plan || !latest || !isAsAgreed(plan, latest, selection))
        throw new Error("The plan has just changed. Review it, and sync again.");
      await send("POST", appUrl(ARGO, id, "/sync"), {
        ...syncRequest(plan, prune, selection),
        appNamespace: id.namespace,
      });
    },
    onSuccess() {
      onClose();
      navigate(appPath(id, "sync"));
    },
  });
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
      disabled={!plan || plan.refused || (selection && chosen.length === 0)}
      work={work}
      onClose={onClose}
    >
      <div className="sync-options">
        <Check checked={prune} onChange={setPrune} hint="Delete the objects that have left Git.">
          Prune
        </Check>
        <Check
          checked={Boolean(selection)}
          onChange={(on) => setSelection(on ? new Set() : undefined)}
          hint="Runs no hooks, and leaves no history."
        >
          Only selected objects
        </Check>
      </div>
      <Loaded query={preview} what="the plan">
        {(shown) => (
          <>
            <Warnings plan={shown} prunes={prunes} />
            <p>
              The plan at <Revision of={shown.revisions ?? []} />
            </p>
            <PlanList plan={shown} selection={selection} onSelect={select} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
