import { type ReactNode, useId, useState } from "react";
import { ARGO, send } from "../api/http.ts";
import type { Application } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { Failure, Notice } from "../kit/States.tsx";
import { Snippet, Some } from "../kit/Text.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { toYaml } from "../text/yaml.ts";
import { type Prospect, prospectsOf, setIn, tallyOf } from "./preview.ts";
import "./sets.css";

const TONES: Readonly<Record<Prospect["fate"], string>> = {
  dropped: "bad",
  new: "good",
  changed: "warn",
  kept: "quiet",
};

async function generate(text: string): Promise<Application[]> {
  const body = { applicationSet: setIn(text) };
  return (
    (await send<{ applications?: Application[] }>("POST", `${ARGO}/applicationsets/generate`, body)).applications ?? []
  );
}

function Outlook({ prospect: { name, fate, changes, manifest } }: { prospect: Prospect }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const head = (
    <>
      <span className={`tag ${TONES[fate]}`}>{fate}</span> {name}
    </>
  );
  return (
    <div role="listitem" className="stack tight">
      {manifest ? (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{head}</summary>
          {isOpen && <Snippet text={toYaml(manifest)} />}
        </details>
      ) : (
        <span>{head}</span>
      )}
      {changes.length > 0 && <code className="prose">{changes.join("\n")}</code>}
    </div>
  );
}

interface PreviewProps {
  manifest: string;
  /** The names of a stored set's Applications. */
  members?: readonly string[];
}

/** What a set would generate, as it is or with an edit. Nothing is stored. */
export function Preview({ manifest, members }: PreviewProps): ReactNode {
  const [id, [text, setText]] = [useId(), useState(manifest)];
  const [result, setResult] = useState<{ text: string; prospects: Prospect[]; isCompared: boolean }>();
  const work = useWork({
    async mutationFn() {
      const after = await generate(text);
      // The stored set may be broken, and the edit its cure.
      const before = members && text !== manifest ? await generate(manifest).catch(() => undefined) : after;
      return { text, prospects: prospectsOf({ members: members ?? [], before, after }), isCompared: Boolean(before) };
    },
    onSettled: (made) => setResult(made),
  });
  return (
    <div className="halves">
      <div className="field set-text">
        <label htmlFor={id}>Manifest</label>
        <textarea
          id={id}
          rows={24}
          wrap="off"
          spellCheck={false}
          autoCapitalize="off"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </div>
      <section className="stack" aria-label="Preview">
        <div className="row">
          <WorkButton className="primary" busy={work.isPending} onClick={() => work.mutate()}>
            Generate
          </WorkButton>
          <span className="quiet">Nothing is stored, and no edit is kept.</span>
        </div>
        <Failure error={work.error} />
        {result && (
          <>
            {result.text !== text && <Notice tone="warn">The manifest has changed since. Generate again.</Notice>}
            {!result.isCompared && (
              <Notice tone="warn">The stored set cannot be generated, so changed fields are not shown.</Notice>
            )}
            <h2 aria-live="polite">{tallyOf(result.prospects)}</h2>
            {result.prospects.length > 0 && (
              <div className="card entries" role="list">
                <Some of={result.prospects} step={50} noun="application">
                  {(prospect) => <Outlook key={prospect.name} prospect={prospect} />}
                </Some>
              </div>
            )}
          </>
        )}
      </section>
    </div>
  );
}
