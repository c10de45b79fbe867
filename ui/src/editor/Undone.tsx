import type { ReactNode } from "react";
import type { EditCheck } from "../api/types.ts";
import { Notice } from "../kit/States.tsx";

/** Names the owner that would undo a change, and the file in Git to change in its place. */
export function Undone({ undone }: EditCheck): ReactNode {
  if (!undone) return null;
  return (
    <Notice tone={undone.when === "now" ? "bad" : "warn"} title="This would not last.">
      {undone.message}
    </Notice>
  );
}
