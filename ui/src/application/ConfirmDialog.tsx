import type { ReactNode } from "react";
import { appUrl, send, TERCET } from "../api/http.ts";
import type { Confirmation } from "../api/types.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Loaded, Notice } from "../kit/States.tsx";
import { Changed } from "../review/Changed.tsx";
import { useReview } from "../review/review.ts";
import { counted } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { useApp } from "./context.ts";

const linesOf = ({ objects }: Confirmation): string[] => objects.map((each) => `delete ${objectName(each)}`);

/** For the prunes that a sync or automation holds, and for the application's own deletion. */
export function ConfirmDialog({ onClose }: { onClose: () => void }): ReactNode {
  const url = appUrl(TERCET, useApp().id, "/confirm");
  const review = useReview<Confirmation>({
    url,
    act: (shown) => send("POST", url, { digest: shown?.digest }),
    onDone: onClose,
  });
  return (
    <Dialog
      title="Confirm the deletions?"
      verb="Confirm and delete"
      danger
      disabled={!review.shown?.question || !review.isRead}
      work={review.work}
      onClose={onClose}
    >
      <Changed review={review} linesOf={linesOf} />
      <Loaded query={review.query} what="what waits">
        {({ question, objects }) => (
          <>
            <Notice tone="warn">{question ?? "Nothing waits for a confirmation any more."}</Notice>
            <Listed
              tone="bad"
              title={`${counted(objects.length, "object")} will be deleted from the cluster:`}
              lines={objects.map(objectName)}
            />
            {question && <p>Restore can bring back an object's manifest, but never a volume's data.</p>}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
