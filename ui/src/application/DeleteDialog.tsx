import { type ReactNode, useState } from "react";
import { ARGO, appUrl, send, TERCET } from "../api/http.ts";
import type { DeletionView } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { useUndoing } from "../editor/saving.ts";
import { Undone } from "../editor/Undone.tsx";
import { Dialog } from "../kit/Dialog.tsx";
import { Check, Field } from "../kit/Fields.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Loaded, Notice } from "../kit/States.tsx";
import { Changed } from "../review/Changed.tsx";
import { DeletionConsequences } from "../review/Consequences.tsx";
import { deletionLines } from "../review/lines.ts";
import { useReview } from "../review/review.ts";
import { useApp } from "./context.ts";
import { foreignFinalizersOf, withoutFinalizers } from "./finalizers.ts";

type Closing = { onClose: () => void };

/** A preview that fails does not block it: a broken source or cluster must not keep anyone from deleting an application. */
function Deleting({ onClose }: Closing): ReactNode {
  const { id } = useApp();
  const [cascade, setCascade] = useState(true);
  const [typed, setTyped] = useState("");
  const review = useReview<DeletionView>({
    url: cascade ? appUrl(TERCET, id, "/deletion") : undefined,
    act: (view) => send("DELETE", appUrl(ARGO, id, "", { cascade, digest: view?.digest })),
    onDone: onClose,
  });
  const owner = useUndoing(id, { delete: true });
  const [undone, isLoading] = [owner.data?.undone, owner.isFetching || review.query.isFetching];
  return (
    <Dialog
      title={`Delete ${id.name}?`}
      verb={cascade ? "Delete it and its objects" : "Delete only the Application"}
      danger
      disabled={typed !== id.name || isLoading || !review.isRead || undone?.when === "now"}
      work={review.work}
      note={<Changed review={review} linesOf={deletionLines} />}
      onClose={onClose}
    >
      <Undone undone={undone} />
      <Field label={`Type ${id.name} to go ahead`} value={typed} onChange={setTyped} />
      <Check
        checked={cascade}
        disabled={review.work.isPending}
        onChange={setCascade}
        hint="Otherwise they stay in the cluster, nothing manages them, and no hook runs."
      >
        Also delete its objects from the cluster
      </Check>
      {cascade && (
        <Loaded query={review.query} what="the list of what goes">
          {(view) => (
            <>
              {view.resources.length === 0 && <p>It has no objects in the cluster.</p>}
              <DeletionConsequences view={view} />
            </>
          )}
        </Loaded>
      )}
      {cascade && review.query.isError && !review.shown && (
        <p>If you go ahead, its objects and those of its child applications are deleted without this list.</p>
      )}
    </Dialog>
  );
}

/** The way out of a deletion that does not end. It deletes nothing but the Application. */
function GivingUp({ onClose }: Closing): ReactNode {
  const { id, app, may } = useApp();
  const [removesForeign, setRemovesForeign] = useState(false);
  const foreign = foreignFinalizersOf(app);
  const holdup = app.status?.conditions?.find(({ type }) => type.startsWith("Deletion"))?.message;
  const work = useWork({
    mutationFn: () =>
      removesForeign
        ? send("PATCH", appUrl(ARGO, id), { patch: withoutFinalizers(app), patchType: "json" })
        : send("DELETE", appUrl(ARGO, id, "", { cascade: false })),
    onSuccess: onClose,
  });
  const wouldDoNothing = !removesForeign && foreign.length === (app.metadata.finalizers?.length ?? 0);
  return (
    <Dialog
      title={`Give up deleting the objects of ${id.name}?`}
      verb="Remove only the Application"
      danger
      disabled={wouldDoNothing}
      work={work}
      onClose={onClose}
    >
      {holdup && <Notice tone="warn">{holdup}</Notice>}
      <p>
        The Application goes. Whatever is left of its objects stays in the cluster, nothing manages it, and no further
        hook runs. A deletion that Kubernetes has begun goes on.
      </p>
      <Listed tone="warn" title="These finalizers of other controllers hold it too:" lines={foreign} />
      {foreign.length > 0 && may.update && (
        <Check checked={removesForeign} onChange={setRemovesForeign} hint="Their controllers then clean nothing up.">
          Remove those finalizers
        </Check>
      )}
    </Dialog>
  );
}

export function DeleteDialog({ onClose }: Closing): ReactNode {
  // A deletion that begins while it is open must not change what its button does.
  const [hasBegun] = useState(Boolean(useApp().app.metadata.deletionTimestamp));
  return hasBegun ? <GivingUp onClose={onClose} /> : <Deleting onClose={onClose} />;
}
