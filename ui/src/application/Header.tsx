import type { ReactNode } from "react";
import { Link } from "wouter";
import { Status, SyncState } from "../kit/Status.tsx";
import { Revision } from "../kit/Text.tsx";
import { appPath } from "../text/links.ts";
import { useApp } from "./context.ts";
import { offersFor, revisionsOf } from "./facts.ts";
import { RefreshButton } from "./RefreshButton.tsx";

export function Header(): ReactNode {
  const { id, app, may, ask } = useApp();
  const { health, sync, operationState: last } = app.status ?? {};
  const offers = offersFor(app, may);
  return (
    <header className="app-head">
      <div className="row spaced">
        <h1>{id.name}</h1>
        <div className="row spaced" role="status" aria-label="State">
          <Status of={health?.status ?? "Unknown"} />
          <SyncState of={sync?.status ?? "Unknown"} />
          {app.metadata.deletionTimestamp && <Status of="Terminating">Deleting</Status>}
          {app.operation && <Status of="Running">Syncing</Status>}
          {(last?.phase === "Failed" || last?.phase === "Error") && <Status of="Failed">Last sync failed</Status>}
        </div>
        <span className="quiet wide-only">
          <Revision of={revisionsOf(sync)} />
        </span>
      </div>
      <div className="row" role="group" aria-label="Actions">
        {offers.delete && (
          <button type="button" className="plain" onClick={() => ask({ kind: "delete" })}>
            {app.metadata.deletionTimestamp ? "Give up deleting…" : "Delete…"}
          </button>
        )}
        {offers.edit && (
          <Link className="button plain" href={appPath(id, "edit")}>
            Edit
          </Link>
        )}
        {offers.refresh && <RefreshButton />}
        {offers.terminate && (
          <button type="button" onClick={() => ask({ kind: "terminate" })}>
            Terminate…
          </button>
        )}
        {offers.sync && (
          <button type="button" className="primary" onClick={() => ask({ kind: "sync" })}>
            Sync…
          </button>
        )}
      </div>
    </header>
  );
}
