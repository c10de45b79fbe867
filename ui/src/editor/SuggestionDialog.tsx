import { type ReactNode, useState } from "react";
import { useGet } from "../api/cache.ts";
import { ARGO, appUrl, TERCET } from "../api/http.ts";
import type { AppId, Application, ApplicationPermissions } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Failure, Loading, Notice } from "../kit/States.tsx";
import { Snippet } from "../kit/Text.tsx";
import { isSame } from "../text/changes.ts";
import { editableOf, withBookkeeping } from "./edit.ts";
import { saveEdit, useUndoing } from "./saving.ts";
import { effectsOf, suggestedFor } from "./suggestion.ts";
import { Undone } from "./Undone.tsx";

interface SuggestionProps {
  id: AppId;
  /** YAML for the Application's spec. */
  snippet: string;
  onClose: () => void;
}

export function SuggestionDialog({ id, snippet, onClose }: SuggestionProps): ReactNode {
  const { data: app, error } = useGet<Application>(appUrl(ARGO, id));
  const edited = app && suggestedFor(app, snippet);
  const owner = useUndoing(id, app && edited && { application: withBookkeeping(edited, app) });
  const undone = owner.data?.undone;
  const work = useWork({ mutationFn: async () => app && edited && saveEdit(id, app, edited), onSuccess: onClose });
  const isThere = app && isSame(edited, editableOf(app));
  return (
    <Dialog
      title={`Add this to the spec of ${id.name}?`}
      verb="Apply"
      disabled={!owner.data || isThere || undone?.when === "now"}
      work={work}
      onClose={onClose}
    >
      <Undone {...owner.data} />
      <Snippet text={snippet} />
      {isThere && !work.isPending ? (
        <p>The Application has it already.</p>
      ) : (
        <p>The rest of the spec stays as it is.</p>
      )}
      {app &&
        edited &&
        effectsOf(app, edited).map((effect) => (
          <Notice key={effect} tone="warn">
            {effect}
          </Notice>
        ))}
      {owner.isFetching && <Loading what="its owner" />}
      <Failure error={error ?? owner.error} title="Could not check it." retry={owner.refetch} />
    </Dialog>
  );
}

/** For pages that are not the application's own. It is there only for someone who may edit that. */
export function SuggestionButton({ id, snippet }: Omit<SuggestionProps, "onClose">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!useGet<ApplicationPermissions>(appUrl(TERCET, id, "/permissions")).data?.update) return null;
  return (
    <>
      <button type="button" className="small" onClick={() => setOpen(true)}>
        Apply to {id.name}…
      </button>
      {isOpen && <SuggestionDialog id={id} snippet={snippet} onClose={() => setOpen(false)} />}
    </>
  );
}
