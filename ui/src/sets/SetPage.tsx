import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useGet } from "../api/cache.ts";
import { ARGO, get, hasStatus, TERCET } from "../api/http.ts";
import type { AppId, ApplicationSet, SetView } from "../api/types.ts";
import { WhyFrame } from "../application/WhyFrame.tsx";
import { useTitle } from "../kit/hooks.ts";
import { Empty, Loaded } from "../kit/States.tsx";
import { Status } from "../kit/Status.tsx";
import { HeldDeletionDialog } from "./HeldDeletionDialog.tsx";
import { Members, Rollout } from "./Members.tsx";
import { Preview } from "./Preview.tsx";
import { manifestOf } from "./preview.ts";
import { setPath, setUrl, withoutCommand } from "./view.ts";
import "./sets.css";

function Overview({ set }: { set: SetView }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const { explanation, heldDeletion, permissions } = set;
  const next = (
    <div className="row">
      {heldDeletion && permissions.confirm && (
        <button type="button" onClick={() => setAsking(true)}>
          Confirm…
        </button>
      )}
      {explanation.next?.action === "edit" && permissions.preview && (
        <Link className="button" href={setPath(set, "preview")}>
          Try a change
        </Link>
      )}
    </div>
  );
  return (
    <>
      <WhyFrame why={explanation} next={next}>
        {explanation.steps.map(({ kind, text, detail }, index) => (
          <li key={index}>
            <span className="kind heads">{kind}</span>
            <p className="prose">{[withoutCommand(text), detail].filter(Boolean).join("\n")}</p>
          </li>
        ))}
      </WhyFrame>
      <Rollout set={set} />
      <Members set={set} />
      {isAsking && <HeldDeletionDialog set={set} onClose={() => setAsking(false)} />}
    </>
  );
}

function PreviewTab({ set }: { set: SetView }): ReactNode {
  const url = setUrl(ARGO, set);
  // The text starts from it, so it is read once for each visit.
  const query = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<ApplicationSet>(url, signal),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Loaded query={query} what="the manifest">
      {(stored) => <Preview manifest={manifestOf(stored)} members={set.applications.map(({ name }) => name)} />}
    </Loaded>
  );
}

function Shown({ set, tab }: { set: SetView; tab?: string }): ReactNode {
  const isPreview = tab === "preview" && set.permissions.preview;
  return (
    <>
      <header className="row spaced">
        <h1>{set.name}</h1>
        {set.deleting && <Status of="Terminating">Deleting</Status>}
        <span className="quiet">
          {["ApplicationSet", set.generators.join(", "), set.project].filter(Boolean).join(" · ")}
        </span>
      </header>
      {set.permissions.preview && (
        <nav className="tabs app-tabs" aria-label="Views of the set">
          <Link href={setPath(set)} aria-current={isPreview ? undefined : "page"}>
            Overview
          </Link>
          <Link href={setPath(set, "preview")} aria-current={isPreview ? "page" : undefined}>
            Preview
          </Link>
        </nav>
      )}
      {isPreview ? <PreviewTab set={set} /> : <Overview set={set} />}
    </>
  );
}

export default function SetPage({ id, tab }: { id: AppId; tab?: string }): ReactNode {
  useTitle(id.name);
  const query = useGet<SetView>(setUrl(TERCET, id), { everyMs: 3000 });
  if (hasStatus(query.error, 403, 404)) {
    return (
      <Empty title={`There is no set ${id.name}`}>
        <p>Or you may not see it.</p>
        <Link href="/applicationsets">Go to the sets</Link>
      </Empty>
    );
  }
  return (
    <div className="page">
      <Loaded query={query} what={id.name}>
        {(set) => <Shown set={set} tab={tab} />}
      </Loaded>
    </div>
  );
}
