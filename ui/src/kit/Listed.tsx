import type { ReactNode } from "react";
import { Notice } from "./States.tsx";
import type { Tone } from "./Status.tsx";

interface ListedProps {
  tone: Tone;
  title: string;
  lines: readonly string[];
}

/** A notice with a line for each thing that it concerns, or nothing where there is none. */
export function Listed({ tone, title, lines }: ListedProps): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Notice tone={tone} title={title}>
      <span className="doomed">{lines.join("\n")}</span>
    </Notice>
  );
}
