import type { ReactNode } from "react";
import { TERCET } from "../api/http.ts";
import type { ApplicationSummary } from "../api/types.ts";
import { Notice } from "../kit/States.tsx";
import { usePart } from "./context.ts";
import { holdsOf } from "./holds.ts";

/** A cluster can be paused, and a freeze can run out, while the Application stays the same. */
export const useSummary = (): ApplicationSummary | undefined =>
  usePart<ApplicationSummary>(TERCET, "/summary", 30_000).data;

/** What keeps automation from the application. It stands above every view. */
export const Holds = (): ReactNode =>
  holdsOf(useSummary() ?? {}).map(({ kind, title, text }) => (
    <Notice key={kind} tone="busy" title={title}>
      {text}
    </Notice>
  ));
