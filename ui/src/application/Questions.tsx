import type { ReactNode } from "react";
import { ARGO, appUrl, send } from "../api/http.ts";
import { useWork } from "../api/work.ts";
import { SuggestionDialog } from "../editor/SuggestionDialog.tsx";
import { FreezeDialog, UnfreezeDialog } from "../fleet/FreezeDialog.tsx";
import { Dialog } from "../kit/Dialog.tsx";
import { RollbackDialog } from "../sync/RollbackDialog.tsx";
import { SyncDialog } from "../sync/SyncDialog.tsx";
import { ConfirmDialog } from "./ConfirmDialog.tsx";
import { type Question, useApp } from "./context.ts";
import { DeleteDialog } from "./DeleteDialog.tsx";

type Closing = { onClose: () => void };

function Terminate({ onClose }: Closing): ReactNode {
  const { id } = useApp();
  const work = useWork({ mutationFn: () => send("DELETE", appUrl(ARGO, id, "/operation")), onSuccess: onClose });
  return (
    <Dialog title={`Terminate the sync of ${id.name}?`} verb="Terminate" danger work={work} onClose={onClose}>
      <p>Running hooks are stopped, and later waves do not start. What has been written stays as it is.</p>
    </Dialog>
  );
}

export function Questions({ question, onClose }: Closing & { question: Question }): ReactNode {
  const { id } = useApp();
  if (question.kind === "suggestion") return <SuggestionDialog id={id} snippet={question.snippet} onClose={onClose} />;
  if (question.kind === "sync") return <SyncDialog prune={question.prune} only={question.only} onClose={onClose} />;
  if (question.kind === "rollback") return <RollbackDialog entry={question.entry} onClose={onClose} />;
  if (question.kind === "freeze") return <FreezeDialog apps={[id]} onClose={onClose} />;
  if (question.kind === "unfreeze") return <UnfreezeDialog apps={[id]} onClose={onClose} />;
  const Asking = { terminate: Terminate, confirm: ConfirmDialog, delete: DeleteDialog }[question.kind];
  return <Asking onClose={onClose} />;
}
