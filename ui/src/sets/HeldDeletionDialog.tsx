import { type ReactNode, useState } from "react";
import { cache } from "../api/cache.ts";
import { send, TERCET } from "../api/http.ts";
import type { SetView } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Notice } from "../kit/States.tsx";
import { counted } from "../text/format.ts";
import { doomedOf, setUrl, withoutCommand } from "./view.ts";

/** It confirms the question that was there when it opened, whatever the page has loaded since. */
export function HeldDeletionDialog({ set, onClose }: { set: SetView; onClose: () => void }): ReactNode {
  const [shown] = useState(set);
  const [question = "", doomed] = [shown.heldDeletion?.question, doomedOf(shown)];
  const work = useWork({
    mutationFn: () => send("POST", setUrl(TERCET, shown, "/confirm"), { question }),
    onSuccess: onClose,
    onSettled: () => void cache.invalidateQueries({ queryKey: [setUrl(TERCET, shown)] }),
  });
  const isOutdated = set.heldDeletion?.question !== question;
  return (
    <Dialog
      title={`Let ${shown.name} delete these applications?`}
      verb="Confirm and delete"
      danger
      disabled={doomed.length === 0 || isOutdated}
      work={work}
      onClose={onClose}
    >
      {isOutdated && !work.isPending && (
        <Notice tone="warn" title="The set no longer asks this.">
          Cancel, and look at it again.
        </Notice>
      )}
      {doomed.length === 0 && (
        <Notice tone="warn" title="What would go cannot be listed, so it cannot be confirmed here.">
          The set fails to generate, has just changed, or has applications that you may not see.
        </Notice>
      )}
      {doomed.length === 0 && <p>{withoutCommand(question)}</p>}
      <Listed tone="bad" title={`${counted(doomed.length, "application")} will be deleted:`} lines={doomed} />
    </Dialog>
  );
}
