import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ARGO, appUrl, get, send, TERCET } from "../api/http.ts";
import type { DeletedObject, DeletionView } from "../api/types.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Check, Field } from "../kit/Fields.tsx";
import { Loaded, Notice } from "../kit/States.tsx";
import type { Tone } from "../kit/Status.tsx";
import { counted } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { useApp } from "./context.ts";

function Group({ tone, title, lines }: { tone: Tone; title: string; lines: readonly string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Notice tone={tone} title={title}>
      <span className="doomed">{lines.join("\n")}</span>
    </Notice>
  );
}

const FATES: readonly (readonly [DeletedObject["action"], Tone, string])[] = [
  ["delete", "bad", "will be deleted"],
  ["confirm", "warn", "will be deleted once that is confirmed"],
  ["keep", "quiet", "will be kept"],
];

function Consequences({ view: { resources, hooks, warnings } }: { view: DeletionView }): ReactNode {
  return (
    <>
      {resources.length === 0 && <p>It has no objects in the cluster.</p>}
      {FATES.map(([action, tone, words]) => {
        const lines = resources
          .filter((each) => each.action === action)
          .map((each) => `${objectName(each)}${each.blocker ? `: ${each.blocker.why}` : ""}`);
        return <Group key={action} tone={tone} title={`${counted(lines.length, "object")} ${words}:`} lines={lines} />;
      })}
      <Group
        tone="quiet"
        title={`${counted(hooks.length, "hook")} will run:`}
        lines={hooks.map((hook) => `${hook.phase}: ${objectName(hook)}`)}
      />
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </>
  );
}

/** It never waits for the preview: a broken source or cluster must not keep anyone from deleting an application. */
export function DeleteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { id } = useApp();
  const [cascade, setCascade] = useState(true);
  const [typed, setTyped] = useState("");
  const work = useMutation({ mutationFn: () => send("DELETE", appUrl(ARGO, id, "", { cascade })), onSuccess: onClose });
  const url = appUrl(TERCET, id, "/deletion");
  const preview = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<DeletionView>(url, signal),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Dialog
      title={`Delete ${id.name}?`}
      verb={cascade ? "Delete it and its objects" : "Delete only the Application"}
      danger
      disabled={typed !== id.name}
      work={work}
      onClose={onClose}
    >
      <Field label={`Type ${id.name} to go ahead`} value={typed} onChange={setTyped} />
      <Check
        checked={cascade}
        onChange={setCascade}
        hint="Otherwise they stay in the cluster, nothing manages them, and no hook runs."
      >
        Also delete its objects from the cluster
      </Check>
      {cascade && (
        <Loaded query={preview} what="the list of what goes">
          {(view) => <Consequences view={view} />}
        </Loaded>
      )}
    </Dialog>
  );
}
