import type { ReactNode } from "react";
import type { EditCheck } from "../api/types.ts";
import { Notice } from "../kit/States.tsx";

/** Names the owner and the file in Git to change, and says whether it would undo a change made here. */
export function Undone({ undone, declared }: EditCheck): ReactNode {
  if (!undone && declared) {
    const { owner, files } = declared;
    const place = files.map(({ path, repoURL }) => `${path} in ${repoURL}`).join(", or ") || "what that declares";
    return (
      <Notice tone="warn" title={`It belongs to the ${owner.kind} ${owner.name}.`}>
        That leaves this change alone, but Git will not have it. To keep it for good, change {place}.
      </Notice>
    );
  }
  if (!undone) return null;
  return (
    <Notice tone={undone.when === "now" ? "bad" : "warn"} title="This would not last.">
      {undone.message}
    </Notice>
  );
}
