import type { ReactNode } from "react";
import { appUrl, send, TERCET } from "../api/http.ts";
import type { Confirmation } from "../api/types.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Loaded, Notice } from "../kit/States.tsx";
import { Changed } from "../review/Changed.tsx";
import { DeletionConsequences } from "../review/Consequences.tsx";
import { deletionLines } from "../review/lines.ts";
import { useReview } from "../review/review.ts";
import { counted } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { useApp } from "./context.ts";

const linesOf = ({ objects, children }: Confirmation): string[] => [
  ...objects.map((each) => `delete ${objectName(each)}`),
  ...deletionLines({ children }),
];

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
      note={<Changed review={review} linesOf={linesOf} />}
      onClose={onClose}
    >
      <Loaded query={review.query} what="what waits">
        {({ question, objects, children }) => (
          <>
            <Notice tone="warn">{question ?? "Nothing waits for a confirmation any more."}</Notice>
            <Listed
              tone="bad"
              title={`${counted(objects.length, "object")} will be deleted from the cluster:`}
              lines={objects.map(objectName)}
            />
            {question && objects.length === 0 && (
              <Notice tone="bad" title="What goes cannot be listed just now.">
                It may be more than the question names.
              </Notice>
            )}
            <DeletionConsequences view={{ children }} />
            {question && <p>Restore can bring back an object's manifest, but never a volume's data.</p>}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
