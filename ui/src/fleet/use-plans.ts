import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import pLimit from "p-limit";
import { useId, useState } from "react";
import { appUrl, get, TERCET } from "../api/http.ts";
import type { AppId, PlanView } from "../api/types.ts";
import { allMatching } from "../list/pages.ts";
import { appKey } from "../text/objects.ts";
import { AT_ONCE } from "./batch.ts";
import { holdOf, type Part } from "./combined.ts";

/** The plan of each application, and how many have come so far. */
export function usePlans(apps: readonly AppId[], prune: boolean): [UseQueryResult<Part[]>, number] {
  const [planned, setPlanned] = useState(0);
  async function planAll({ signal }: { signal: AbortSignal }): Promise<Part[]> {
    setPlanned(0);
    // Asked now, since a freeze may have begun after the rows were selected.
    const held = await Promise.all(["frozen", "rolled-back"].map((word) => allMatching(`search=${word}`, signal)));
    const summaries = new Map(held.flat().map((summary) => [appKey(summary), summary]));
    return pLimit(AT_ONCE).map(apps, async (app) => {
      const reply = await get<PlanView>(appUrl(TERCET, app, "/plan", { preview: true, prune }), signal).then(
        (plan) => ({ plan }),
        ({ message }: Error) => ({ error: message }),
      );
      if (!signal.aborted) setPlanned((count) => count + 1);
      return { app, hold: holdOf(summaries.get(appKey(app))), ...reply };
    });
  }
  // The plans must not change under the reader's eyes.
  const query = useQuery({ queryKey: ["plans", useId(), prune], queryFn: planAll, staleTime: "static", gcTime: 0 });
  return [query, planned];
}
