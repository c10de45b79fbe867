import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { ARGO, appUrl, send, TERCET } from "../api/http.ts";
import type { HistoryEntry } from "../api/types.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Check } from "../kit/Fields.tsx";
import { Notice } from "../kit/States.tsx";
import { SyncDialog } from "../sync/SyncDialog.tsx";
import { counted } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { objectName } from "../text/objects.ts";
import { type Question, useApp } from "./context.ts";
import { DeleteDialog } from "./DeleteDialog.tsx";
import { heldPrunesOf } from "./facts.ts";
import { Commit } from "./History.tsx";

type Closing = { onClose: () => void };

function Terminate({ onClose }: Closing): ReactNode {
  const { id } = useApp();
  const work = useMutation({ mutationFn: () => send("DELETE", appUrl(ARGO, id, "/operation")), onSuccess: onClose });
  return (
    <Dialog title={`Terminate the sync of ${id.name}?`} verb="Terminate" danger work={work} onClose={onClose}>
      <p>Running hooks are stopped, and later waves do not start. What has been written stays as it is.</p>
    </Dialog>
  );
}

function Confirm({ onClose }: Closing): ReactNode {
  const { id, app } = useApp();
  const work = useMutation({ mutationFn: () => send("POST", appUrl(TERCET, id, "/confirm"), {}), onSuccess: onClose });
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

function Rollback({ entry, onClose }: Closing & { entry: HistoryEntry }): ReactNode {
  const { id } = useApp();
  const [, navigate] = useLocation();
  const [prune, setPrune] = useState(false);
  const work = useMutation({
    mutationFn: () =>
      send("POST", appUrl(TERCET, id, "/rollback"), { id: entry.id, prune, appNamespace: id.namespace }),
    onSuccess() {
      onClose();
      navigate(appPath(id, "sync"));
    },
  });
  return (
    <Dialog
      title={`Roll ${id.name} back to #${entry.id}?`}
      verb={prune ? "Roll back and prune" : "Roll back"}
      danger={prune}
      work={work}
      onClose={onClose}
    >
      <Commit entry={entry} />
      <p>
        The cluster gets this revision again, and no hooks run. Git stays as it is, so the application will be
        OutOfSync. Automated sync leaves it so until Git renders something new or someone syncs.
      </p>
      <Check checked={prune} onChange={setPrune} hint="Delete the objects that this revision does not have.">
        Prune
      </Check>
    </Dialog>
  );
}

export function Questions({ question, onClose }: Closing & { question: Question }): ReactNode {
  if (question.kind === "sync") return <SyncDialog prune={question.prune} only={question.only} onClose={onClose} />;
  if (question.kind === "rollback") return <Rollback entry={question.entry} onClose={onClose} />;
  const Asking = { terminate: Terminate, confirm: Confirm, delete: DeleteDialog }[question.kind];
  return <Asking onClose={onClose} />;
}
