import { type ReactNode, useState } from "react";
import type { Application, EditCheck } from "../api/types.ts";
import { useApp } from "../application/context.ts";
import { offersFor } from "../application/facts.ts";
import { Check } from "../kit/Fields.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Empty, Notice } from "../kit/States.tsx";
import { changesBetween, describeChange, fieldName } from "../text/changes.ts";
import { appPath } from "../text/links.ts";
import { toYaml } from "../text/yaml.ts";
import { readDraft } from "./draft.ts";
import { Editor } from "./Editor.tsx";
import { editableOf, joined, withBookkeeping } from "./edit.ts";
import { useKeptDraft } from "./kept.ts";
import { checkEdit, saveEdit } from "./saving.ts";
import { effectsOf } from "./suggestion.ts";
import { Undone } from "./Undone.tsx";

interface Draft {
  /** The version that is being edited. */
  readonly base: Application;
  readonly text: string;
}

const draftOf = (app: Application): Draft => ({ base: app, text: toYaml(editableOf(app)) });

interface OthersProps {
  draft: Draft;
  latest: Application;
  onChange: (draft: Draft) => void;
}

/** Someone else's change. The edit can be saved once it has that in it. */
function OthersChange({ draft: { base, text }, latest, onChange }: OthersProps): ReactNode {
  const [before, mine, theirs] = [editableOf(base), readDraft(text), editableOf(latest)];
  const both = mine && joined(before, mine, theirs);
  const clashes = both?.clashes.map(fieldName) ?? [];
  return (
    <>
      <Listed
        tone="warn"
        title="The Application has changed since you began:"
        lines={changesBetween(before, theirs).map(describeChange)}
      />
      <Listed tone="bad" title="You have both changed:" lines={clashes} />
      <div className="row">
        <button type="button" disabled={!both} onClick={() => onChange({ base: latest, text: toYaml(both?.value) })}>
          {clashes.length > 0 ? "Join them, and keep mine where they clash" : "Keep both changes"}
        </button>
        <button type="button" onClick={() => onChange(draftOf(latest))}>
          Discard my edits
        </button>
      </div>
    </>
  );
}

export default function EditTab(): ReactNode {
  const { id, app, may } = useApp();
  const { draft, setDraft, release } = useKeptDraft(
    appPath(id),
    draftOf(app),
    ({ base, text }) => text !== draftOf(base).text,
  );
  const [warning, setWarning] = useState<EditCheck & { text: string; isAccepted?: boolean }>();
  if (!offersFor(app, may).edit) return <Empty title="You cannot edit this application" />;

  const { undone, isAccepted = false } = warning?.text === draft.text ? warning : {};
  async function save(edited: object): Promise<Application | undefined> {
    const check = isAccepted ? {} : await checkEdit(id, { application: withBookkeeping(edited, app) });
    if (!check.undone) return saveEdit(id, draft.base, edited);
    setWarning({ ...check, text: draft.text });
    return undefined;
  }
  const base = editableOf(draft.base);
  const isOutdated = draft.base.metadata.uid !== app.metadata.uid || changesBetween(base, editableOf(app)).length > 0;
  return (
    <Editor
      text={draft.text}
      base={base}
      back={appPath(id)}
      isHeld={isOutdated || (undone?.when === "later" && !isAccepted)}
      onChange={(text) => setDraft({ ...draft, text })}
      save={save}
      onSaved={release}
    >
      {isOutdated && <OthersChange draft={draft} latest={app} onChange={setDraft} />}
      {effectsOf(draft.base, readDraft(draft.text) ?? base).map((effect) => (
        <Notice key={effect} tone="warn">
          {effect}
        </Notice>
      ))}
      <Undone undone={undone} />
      {undone?.when === "later" && (
        <Check checked={isAccepted} onChange={(on) => setWarning({ undone, text: draft.text, isAccepted: on })}>
          Save it all the same
        </Check>
      )}
    </Editor>
  );
}
