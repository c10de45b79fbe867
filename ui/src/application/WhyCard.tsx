import type { ReactNode } from "react";
import { Link } from "wouter";
import type { NextStep, Why, WhyStep } from "../api/types.ts";
import { ThreeValues } from "../diff/ThreeValues.tsx";
import { isForSpec } from "../editor/suggestion.ts";
import { Snippet } from "../kit/Text.tsx";
import { appPath } from "../text/links.ts";
import { objectId } from "../text/objects.ts";
import { withLocalTimes } from "../text/time.ts";
import { useApp } from "./context.ts";
import { offersFor } from "./facts.ts";
import { RefreshButton } from "./RefreshButton.tsx";
import { WhyFrame } from "./WhyFrame.tsx";

const VERBS = {
  sync: "Review and sync…",
  prune: "Review and prune…",
  confirm: "Confirm…",
  terminate: "Terminate the sync…",
};

function NextAction({ action }: Pick<NextStep, "action">): ReactNode {
  const { id, app, may, ask } = useApp();
  if (!action || !offersFor(app, may)[action]) return null;
  if (action === "refresh") return <RefreshButton />;
  if (action === "edit" || action === "rollback") {
    return (
      <Link className="button" href={appPath(id, action === "edit" ? "edit" : "history")}>
        {action === "edit" ? "Edit the application" : "Choose a revision"}
      </Link>
    );
  }
  return (
    <button type="button" onClick={() => ask(action === "prune" ? { kind: "sync", prune: true } : { kind: action })}>
      {VERBS[action]}
    </button>
  );
}

function Next({ next: { action, command, snippet } }: { next: NextStep }): ReactNode {
  const { app, may, ask } = useApp();
  const suggestion = offersFor(app, may).edit && isForSpec(snippet) && snippet;
  return (
    <>
      <div className="row">
        <NextAction action={action} />
        {suggestion && (
          <button type="button" onClick={() => ask({ kind: "suggestion", snippet: suggestion })}>
            Apply the suggestion…
          </button>
        )}
        {app.metadata.deletionTimestamp && may.delete && (
          <button type="button" onClick={() => ask({ kind: "delete" })}>
            Give up…
          </button>
        )}
      </div>
      {snippet && <Snippet text={snippet} />}
      {command && <Snippet text={command} />}
    </>
  );
}

function Step({ step: { kind, text, object, field, detail } }: { step: WhyStep }): ReactNode {
  const { id } = useApp();
  const inTree = object && appPath(id, "resources", { node: objectId(object) });
  const href = kind === "field" ? appPath(id, "diff") : kind === "wave" ? appPath(id, "sync") : inTree;
  return (
    <li>
      <span className="kind heads">{href ? <Link href={href}>{kind}</Link> : kind}</span>
      <div className="stack tight">
        <p>{withLocalTimes(text)}</p>
        {field && <ThreeValues field={field} />}
        {detail && (
          <pre className="log" tabIndex={0}>
            {detail}
          </pre>
        )}
      </div>
    </li>
  );
}

export const WhyCard = ({ why }: { why: Why }): ReactNode => (
  <WhyFrame why={why} next={why.next && <Next next={why.next} />}>
    {why.steps.map((step, index) => (
      <Step key={index} step={step} />
    ))}
  </WhyFrame>
);
