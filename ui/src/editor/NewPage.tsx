import { type ReactNode, useState } from "react";
import { ARGO, send } from "../api/http.ts";
import { useProjects } from "../api/rights.ts";
import { useTitle } from "../kit/hooks.ts";
import { Loading } from "../kit/States.tsx";
import { newDraft } from "./draft.ts";
import { Editor } from "./Editor.tsx";
import { useKeptDraft } from "./kept.ts";

function NewEditor({ projects }: { projects: readonly string[] }): ReactNode {
  const [blank] = useState(() => newDraft(projects));
  const { draft, setDraft, release } = useKeptDraft("new", blank, (text) => text !== blank);
  return (
    <Editor
      text={draft}
      blank={blank}
      back="/applications"
      onChange={setDraft}
      save={(application) => send("POST", `${ARGO}/applications`, application)}
      onSaved={release}
    />
  );
}

export default function NewPage(): ReactNode {
  useTitle("New application");
  const { usable, isKnown } = useProjects();
  // A project that appears later must not take the editor away.
  const [isOpen, setOpen] = useState(false);
  if (isKnown && !isOpen) setOpen(true);
  return (
    <div className="page">
      <header className="page-head">
        <h1>New application</h1>
        <span className="quiet">Fill in the form, or paste a manifest.</span>
      </header>
      {isOpen ? <NewEditor projects={usable} /> : <Loading what="your projects" />}
    </div>
  );
}
