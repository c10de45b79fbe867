import { type ReactNode, useEffect, useRef } from "react";
import { Check } from "../kit/Fields.tsx";
import { Notice } from "../kit/States.tsx";
import { newsBetween } from "./lines.ts";
import type { Review } from "./review.ts";
import "./review.css";

interface ChangedProps<T> {
  review: Review<T>;
  /** A line for each thing that a preview would do. */
  linesOf: (preview: T) => string[];
}

/** Says how a plan has changed. It takes the focus, so that a second Enter presses nothing. */
export function Changed<T>({ review: { shown, outdated, isRead, setRead }, linesOf }: ChangedProps<T>): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => ref.current?.focus(), [outdated]);
  if (!outdated || !shown) return null;
  return (
    <div ref={ref} className="changed stack tight" tabIndex={-1}>
      <Notice tone="warn" title="The plan has changed, and nothing was done.">
        <span className="doomed">{newsBetween(linesOf(outdated), linesOf(shown)).join("\n")}</span>
      </Notice>
      <Check checked={isRead} onChange={setRead}>
        I have read the new plan
      </Check>
    </div>
  );
}
