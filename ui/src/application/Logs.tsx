import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { ARGO, appUrl, hasStatus, request, resultsOf } from "../api/http.ts";
import type { LogEntry, LogQuery, ResourceRef } from "../api/types.ts";
import { Loaded } from "../kit/States.tsx";
import { logText } from "../text/log.ts";
import { useApp } from "./context.ts";

const TAIL_LINES = 500;
const EVERY_MS = 2000;

async function read(url: string, signal: AbortSignal): Promise<string> {
  const entries: LogEntry[] = [];
  for await (const entry of resultsOf<LogEntry>(await request(url, { signal }))) entries.push(entry);
  return logText(entries);
}

/** Stays at the end, unless the reader has scrolled up. */
function Tail({ text, reveals }: { text: string; reveals?: boolean }): ReactNode {
  const ref = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    const log = ref.current as HTMLPreElement;
    function follow(): void {
      if (isAtEnd.current) log.scrollTo({ top: log.scrollHeight });
    }
    follow();
    // What loads above it takes some of its height.
    const observer = new ResizeObserver(follow);
    observer.observe(log);
    return () => observer.disconnect();
  }, [text]);
  useLayoutEffect(() => {
    if (reveals) ref.current?.scrollIntoView({ block: "nearest" });
  }, [reveals]);
  return (
    <pre
      ref={ref}
      className="log"
      role="log"
      aria-live="off"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {text}
    </pre>
  );
}

interface LogsProps extends Pick<LogQuery, "container" | "previous" | "filter"> {
  of: ResourceRef;
  /** What the sync kept of the log, for when the pod is gone. */
  fallback?: string;
  /** Scrolls the page until the newest line is in view. */
  reveals?: boolean;
}

/** The end of the logs of the pods below an object. It asks again and again, so it also finds pods that start later. */
export function Logs({ of: { group, kind, namespace, name }, fallback, reveals, ...options }: LogsProps): ReactNode {
  const url = appUrl(ARGO, useApp().id, "/logs", {
    group,
    kind,
    namespace,
    resourceName: name,
    tailLines: TAIL_LINES,
    ...options,
  });
  const query = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => read(url, signal),
    refetchInterval: ({ state }) => (state.error ? 5 * EVERY_MS : EVERY_MS),
  });
  if (fallback && !query.isPending && !query.data) return <Tail text={fallback} />;
  // A hook's policy may have deleted it.
  if (hasStatus(query.error, 400) && fallback !== undefined) return <p className="quiet">{query.error?.message}</p>;
  return (
    <Loaded query={query} what="the log">
      {(text) => (text ? <Tail text={text} reveals={reveals} /> : <p className="quiet">No log lines.</p>)}
    </Loaded>
  );
}
