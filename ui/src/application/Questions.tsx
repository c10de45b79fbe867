import type { ReactNode } from "react";
import { ARGO, appUrl, send, TERCET } from "../api/http.ts";
import { useWork } from "../api/work.ts";
import { SuggestionDialog } from "../editor/SuggestionDialog.tsx";
import { Dialog } from "../kit/Dialog.tsx";
import { Notice } from "../kit/States.tsx";
import { RollbackDialog } from "../sync/RollbackDialog.tsx";
import { SyncDialog } from "../sync/SyncDialog.tsx";
import { counted } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { type Question, useApp } from "./context.ts";
import { DeleteDialog } from "./DeleteDialog.tsx";
import { heldPrunesOf } from "./facts.ts";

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

function Confirm({ onClose }: Closing): ReactNode {
  const { id, app } = useApp();
  const work = useWork({ mutationFn: () => send("POST", appUrl(TERCET, id, "/confirm"), {}), onSuccess: onClose });
  const { conditions, operationState, resources = [] } = app.status ?? {};
  const isHeld = !app.metadata.deletionTimestamp && !app.operation;
  const question = app.metadata.deletionTimestamp
    ? conditions?.find(({ type }) => type === "DeletionWarning")?.message
    : isHeld
      ? heldPrunesOf(app)
      : operationState?.message;
  const held = isHeld ? resources.filter((each) => each.requiresDeletionConfirmation) : [];
  return (
    <Dialog
      title="Confirm the deletions?"
      verb="Confirm and delete"
      danger
      disabled={!question}
      work={work}
      onClose={onClose}
    >
      <Notice tone="warn">
        {question?.replace(/\s*To confirm: .*/s, "") ?? "Nothing waits for a confirmation any more."}
      </Notice>
      {held.length > 0 && (
        <Notice tone="bad" title={`${counted(held.length, "object")} will be deleted from the cluster:`}>
          <span className="doomed">{held.map(objectName).join("\n")}</span>
        </Notice>
      )}
      <p>These objects are deleted from the cluster. That cannot be undone.</p>
    </Dialog>
  );
}

export function Questions({ question, onClose }: Closing & { question: Question }): ReactNode {
  const { id } = useApp();
  if (question.kind === "suggestion") return <SuggestionDialog id={id} snippet={question.snippet} onClose={onClose} />;
  if (question.kind === "sync") return <SyncDialog prune={question.prune} only={question.only} onClose={onClose} />;
  if (question.kind === "rollback") return <RollbackDialog entry={question.entry} onClose={onClose} />;
  const Asking = { terminate: Terminate, confirm: Confirm, delete: DeleteDialog }[question.kind];
  return <Asking onClose={onClose} />;
}
