import type { ReactNode } from "react";
import { Link } from "wouter";
import { useGet } from "../api/cache.ts";
import { TERCET } from "../api/http.ts";
import { useRights } from "../api/rights.ts";
import type { SetSummary } from "../api/types.ts";
import { VERDICTS } from "../application/WhyFrame.tsx";
import { Search } from "../kit/Fields.tsx";
import { useParam, useTitle } from "../kit/hooks.ts";
import { Empty, Loaded } from "../kit/States.tsx";
import { Badge } from "../kit/Status.tsx";
import { Some } from "../kit/Text.tsx";
import { counted } from "../text/format.ts";
import { appKey } from "../text/objects.ts";
import { setPath, setsMatching } from "./view.ts";
import "./sets.css";

function Row({ set }: { set: SetSummary }): ReactNode {
  const [look, verdict] = VERDICTS[set.state];
  return (
    <div role="listitem" className="set-row">
      <span className="lines">
        <Link href={setPath(set)} title={appKey(set)}>
          <b>{set.name}</b>
        </Link>
        <small>
          {[counted(set.applicationCount, "application"), set.generators.join(", "), set.project]
            .filter(Boolean)
            .join(" · ")}
        </small>
      </span>
      <Badge look={look}>{set.deleting ? "Deleting" : set.awaitsConfirmation ? "Awaits confirmation" : verdict}</Badge>
      <span className="quiet">{set.state !== "well" && set.why}</span>
    </div>
  );
}

function Rows({ of }: { of: readonly SetSummary[] }): ReactNode {
  const [search, setSearch] = useParam("search");
  const found = setsMatching(search, of);
  return (
    <>
      <div className="row">
        <Search label="Search the sets" value={search} onChange={setSearch} />
      </div>
      {found.length === 0 ? (
        <Empty title="No set matches" />
      ) : (
        <div className="card entries" role="list" aria-label="Sets">
          <Some of={found} step={100} noun="set">
            {(set) => <Row key={appKey(set)} set={set} />}
          </Some>
        </div>
      )}
    </>
  );
}

export default function SetsPage(): ReactNode {
  useTitle("ApplicationSets");
  const query = useGet<{ items: SetSummary[] }>(`${TERCET}/applicationsets`, { everyMs: 5000 });
  const [mayTry] = useRights([["applicationsets", "create", "*/*"]]);
  return (
    <div className="page">
      <header className="page-head">
        <h1 className="grow">ApplicationSets</h1>
        {mayTry && (
          <Link className="button" href="/applicationsets/preview">
            Preview a set
          </Link>
        )}
      </header>
      <Loaded query={query} what="the sets">
        {({ items }) =>
          items.length > 0 ? (
            <Rows of={items} />
          ) : (
            <Empty title="No sets to show">
              <p>
                A set generates applications from folders, clusters or a list. Add one with a manifest, or with{" "}
                <code>tercet appset create</code>.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}
