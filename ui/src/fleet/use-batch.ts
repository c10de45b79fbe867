import { useEffect, useRef, useState } from "react";
import { coalesce, pause } from "../api/coalesce.ts";
import { appKey } from "../text/objects.ts";
import { type Job, type Result, runBatch } from "./batch.ts";

const [LOOK_AGAIN_MS, DRAW_AGAIN_MS] = [1000, 150];

interface Running {
  /** Absent until it has started. */
  readonly results?: readonly Result[];
  readonly start: (jobs: readonly Job[]) => void;
  readonly stop: () => void;
}

/** One batch, which starts only once. What is unsent when the component goes stays unsent. */
export function useBatch(): Running {
  const [results, setResults] = useState<readonly Result[]>();
  const ends = useRef<Record<"stopped" | "closed", AbortController>>(undefined);
  useEffect(() => () => ends.current?.closed.abort(), []);
  function start(jobs: readonly Job[]): void {
    if (ends.current) return;
    const { stopped, closed } = (ends.current = { stopped: new AbortController(), closed: new AbortController() });
    const latest = new Map<string, Result>(jobs.map(({ app }) => [appKey(app), { app, state: "queued" }]));
    const draw = coalesce(async () => setResults([...latest.values()]), DRAW_AGAIN_MS);
    draw();
    void runBatch(jobs, {
      stopped: stopped.signal,
      closed: closed.signal,
      wait: () => pause(LOOK_AGAIN_MS),
      tell(app, outcome) {
        latest.set(appKey(app), { app, ...outcome });
        draw();
      },
    });
  }
  return { results, start, stop: () => ends.current?.stopped.abort() };
}
