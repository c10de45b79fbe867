import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ARGO, appUrl, get } from "../api/http.ts";
import type { HistoryEntry, RevisionMetadata } from "../api/types.ts";
import { Empty } from "../kit/States.tsx";
import { Ago, Revision, Some } from "../kit/Text.tsx";
import { isAtLatestEntry } from "../sync/rollback.ts";
import { useApp } from "./context.ts";
import { initiatorOf, offersFor, revisionsOf, sourcesOf } from "./facts.ts";

/** The revision, with its commit's subject and author where Git still has them. */
export function Commit({ entry }: { entry: HistoryEntry }): ReactNode {
  const [revisions, [source]] = [revisionsOf(entry), sourcesOf(entry)];
  const url = appUrl(ARGO, useApp().id, `/revisions/${encodeURIComponent(revisions[0] ?? "")}/metadata`, {
    versionId: entry.id,
  });
  const { data } = useQuery({
    queryKey: [url],
    queryFn: () => get<RevisionMetadata>(url),
    enabled: !source?.chart,
    staleTime: Infinity,
  });
  return (
    <span className="lines grow">
      <b>{data?.message.split("\n")[0] ?? source?.chart ?? source?.targetRevision ?? "HEAD"}</b>
      <small>
        <Revision of={revisions} />
        {data && ` by ${data.author.replace(/ <.*/, "")}`}
      </small>
    </span>
  );
}

export function History(): ReactNode {
  const { app, may, ask } = useApp();
  const entries = app.status?.history?.toReversed() ?? [];
  if (entries.length === 0) {
    return (
      <Empty title="No history yet">
        <p>Each successful sync of the whole application is listed here.</p>
      </Empty>
    );
  }
  return (
    <div className="card history" role="list" aria-label="History">
      <Some of={entries} step={10} noun="sync">
        {(entry) => (
          <div key={entry.id} role="listitem" className="row spaced">
            <code className="quiet">#{entry.id}</code>
            <Commit entry={entry} />
            <span className="lines">
              <Ago time={entry.deployedAt} />
              <small>{initiatorOf(entry.initiatedBy)}</small>
            </span>
            <span className="last">
              {entry === entries[0] && isAtLatestEntry(app) ? (
                <span className="tag quiet">latest</span>
              ) : (
                offersFor(app, may).rollback && (
                  <button type="button" className="small" onClick={() => ask({ kind: "rollback", entry })}>
                    Roll back…
                  </button>
                )
              )}
            </span>
          </div>
        )}
      </Some>
    </div>
  );
}
