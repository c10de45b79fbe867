import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { request, resultsOf, TERCET } from "../api/http.ts";
import type { DoctorProgress, DoctorReport, Severity } from "../api/types.ts";
import { SuggestionButton } from "../editor/SuggestionDialog.tsx";
import { isForSpec } from "../editor/suggestion.ts";
import { Search } from "../kit/Fields.tsx";
import { useParam, useTitle } from "../kit/hooks.ts";
import { Empty, Failure } from "../kit/States.tsx";
import { Badge, type Look } from "../kit/Status.tsx";
import { Ago, Snippet, Some } from "../kit/Text.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { appPath } from "../text/links.ts";
import { type Entry, entriesOf } from "./entries.ts";
import "./doctor.css";

const SECTIONS: readonly (readonly [Severity, Look, string])[] = [
  ["blocker", ["bad", "failed"], "Blocks a move"],
  ["unchecked", ["quiet", "unknown"], "Could not be checked"],
  ["problem", ["warn", "alert"], "Wrong today"],
  ["note", ["busy", "good"], "Good to know"],
];

const VERDICTS: Readonly<Record<DoctorReport["verdict"], Look>> = {
  Safe: ["good", "good"],
  Unsafe: ["bad", "failed"],
  Unknown: ["quiet", "unknown"],
};

async function examine(signal: AbortSignal, onProgress: (progress: DoctorProgress) => void): Promise<DoctorReport> {
  for await (const progress of resultsOf<DoctorProgress>(await request(`${TERCET}/stream/doctor`, { signal }))) {
    if (progress.report) return progress.report;
    onProgress(progress);
  }
  throw new Error("The server stopped before it had a report.");
}

function Item({ entry: { finding, applications } }: { entry: Entry }): ReactNode {
  const { check, message, details = [], fix, snippet, command } = finding;
  return (
    <li className="finding">
      <div className="about">
        {applications.length === 0 && <b>Installation</b>}
        <Some of={applications} step={4} noun="application">
          {(id) => (
            <Link key={appPath(id)} href={appPath(id)}>
              {id.name}
            </Link>
          )}
        </Some>
        <span className="tag quiet">{check}</span>
      </div>
      <div className="stack tight">
        <p className="prose">{message}</p>
        {details.length > 0 && (
          <ul className="quiet">
            <Some of={[...details.entries()]} step={8} noun="line">
              {([index, detail]) => <li key={index}>{detail}</li>}
            </Some>
          </ul>
        )}
        {fix && (
          <p>
            <b>Fix:</b> {fix}
          </p>
        )}
        {snippet && <Snippet text={snippet} />}
        {isForSpec(snippet) && (
          <div className="row">
            <Some of={applications} step={4} noun="application">
              {(id) => <SuggestionButton key={appPath(id)} id={id} snippet={snippet} />}
            </Some>
          </div>
        )}
        {command && <Snippet text={command} />}
      </div>
    </li>
  );
}

function Report({ report }: { report: DoctorReport }): ReactNode {
  const [search, setSearch] = useParam("search");
  const entries = entriesOf(report, search);
  return (
    <>
      <section className="card padded stack tight" aria-label="Verdict">
        <Badge look={VERDICTS[report.verdict]}>{report.verdict}</Badge>
        <h2>{report.summary}</h2>
      </section>
      <div className="row">
        <Search label="Search the findings" value={search} onChange={setSearch} />
      </div>
      {entries.length === 0 && <Empty title={search ? "No finding matches" : "Nothing to report"} />}
      {SECTIONS.map(([severity, look, title]) => {
        const own = entries.filter(({ finding }) => finding.severity === severity);
        return (
          own.length > 0 && (
            <section key={severity} className="card findings" aria-label={title}>
              <header>
                <h2>
                  <Badge look={look}>{title}</Badge>
                </h2>
                <span className="quiet">{own.length}</span>
              </header>
              <ul>
                <Some of={own} step={15} noun="finding">
                  {(entry) => <Item key={entry.id} entry={entry} />}
                </Some>
              </ul>
            </section>
          )
        );
      })}
    </>
  );
}

export default function DoctorPage(): ReactNode {
  useTitle("Doctor");
  const [progress, setProgress] = useState<DoctorProgress>();
  // It compares every application, so it runs again only when asked to.
  const { data, dataUpdatedAt, error, isFetching, refetch } = useQuery({
    queryKey: ["doctor"],
    queryFn: ({ signal }) => examine(signal, setProgress).finally(() => setProgress(undefined)),
    staleTime: "static",
  });
  return (
    <div className="page doctor">
      <div className="page-head">
        <h1>Doctor</h1>
        <span className="quiet grow">
          What is wrong, and whether it is safe to move from Argo CD. It changes nothing.
        </span>
        {data && (
          <span className="quiet">
            Checked <Ago time={new Date(dataUpdatedAt).toISOString()} />
          </span>
        )}
        <WorkButton busy={isFetching} onClick={() => void refetch()}>
          Check again
        </WorkButton>
      </div>
      {isFetching && (
        <label className="stack tight quiet">
          {progress ? `Checked ${progress.checked} of ${progress.total} applications…` : "Starting…"}
          <progress value={progress?.checked} max={progress?.total} />
        </label>
      )}
      <Failure error={error} title="The check has failed." />
      {data && <Report report={data} />}
    </div>
  );
}
