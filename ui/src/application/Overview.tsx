import type { ReactNode } from "react";
import { Link } from "wouter";
import { TERCET, withQuery } from "../api/http.ts";
import type { Source, Why } from "../api/types.ts";
import { Listed } from "../kit/Listed.tsx";
import { Loaded, Notice } from "../kit/States.tsx";
import { Ago, Facts, WebLink } from "../kit/Text.tsx";
import { counted } from "../text/format.ts";
import { useApp, usePart } from "./context.ts";
import { Events } from "./Events.tsx";
import { linksOf, policyOf, sourcesOf } from "./facts.ts";
import { WhyCard } from "./WhyCard.tsx";

const SourceLines = ({ source: { repoURL, chart, path, targetRevision } }: { source: Source }): ReactNode => (
  <span className="lines">
    <span>
      <WebLink to={repoURL} />
    </span>
    <small>
      {chart || path || "."} at {targetRevision || "HEAD"}
    </small>
  </span>
);

function Details(): ReactNode {
  const { app } = useApp();
  const { metadata, spec, status } = app;
  const { name, server, namespace } = spec.destination;
  const labels = Object.entries(metadata.labels ?? {}).map((pair) => pair.join("="));
  return (
    <Facts
      of={[
        ["Project", <Link href={withQuery("/applications", { project: spec.project })}>{spec.project}</Link>],
        ...sourcesOf(spec).map((source) => ["Source", <SourceLines source={source} />] as const),
        ["Cluster", name || server],
        ["Namespace", namespace],
        ["Sync policy", policyOf(app)],
        ["Sync options", spec.syncPolicy?.syncOptions?.join(", ")],
        ["Resources", status?.resources && counted(status.resources.filter(({ hook }) => !hook).length, "object")],
        ["Images", status?.summary?.images?.join(", ")],
        ["Labels", labels.join(", ")],
        ["Created", metadata.creationTimestamp && <Ago time={metadata.creationTimestamp} />],
        ...linksOf(app).map(([term, text]) => [term, <WebLink to={text} />] as const),
      ]}
    />
  );
}

export function Overview(): ReactNode {
  const all = useApp().app.status?.conditions ?? [];
  const faults = all.filter(({ type }) => type === "NotificationWarning");
  const conditions = all.filter((each) => !faults.includes(each));
  const why = usePart<Why>(TERCET, "/why", 5000);
  return (
    <>
      <Loaded query={why} what="the explanation">
        {(answer) => <WhyCard why={answer} />}
      </Loaded>
      <Listed tone="warn" title="Notifications are not getting through:" lines={faults.map(({ message }) => message)} />
      {conditions.length > 0 && (
        <details className="card padded conditions" open={why.isError}>
          <summary>{counted(conditions.length, "condition")} reported by the controller</summary>
          {conditions.map(({ type, message }) => (
            <Notice key={type + message} tone="quiet" title={type}>
              {message}
            </Notice>
          ))}
        </details>
      )}
      <div className="halves">
        <section className="card">
          <header>
            <h2>Details</h2>
          </header>
          <div className="padded">
            <Details />
          </div>
        </section>
        <section className="card">
          <header>
            <h2>Events</h2>
          </header>
          <div className="padded stack">
            <Events />
          </div>
        </section>
      </div>
    </>
  );
}
