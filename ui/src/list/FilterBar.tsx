import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import type { ApplicationPage, HealthStatus, SyncStatus } from "../api/types.ts";
import { Search } from "../kit/Fields.tsx";
import { useParam } from "../kit/hooks.ts";
import { Status, SyncState } from "../kit/Status.tsx";
import { figure } from "../text/format.ts";
import { choicesOf, type Facet, isFiltered, toggled } from "./filters.ts";

type Counts = ApplicationPage["counts"];

const SYNC: readonly SyncStatus[] = ["OutOfSync", "Unknown", "Synced"];
const HEALTH: readonly HealthStatus[] = ["Degraded", "Missing", "Unknown", "Progressing", "Suspended", "Healthy"];

function Count({
  facet,
  value,
  counts,
  children,
}: {
  facet: Facet;
  value: string;
  counts: Counts;
  children: ReactNode;
}): ReactNode {
  const [params, setParams] = useSearchParams();
  const [count, isChosen] = [counts[facet][value] ?? 0, params.has(facet, value)];
  if (count === 0 && !isChosen) return null;
  return (
    <button
      type="button"
      className="count"
      aria-pressed={isChosen}
      onClick={() => setParams(toggled(params, facet, value), { replace: true })}
    >
      {children} <b>{figure(count)}</b>
    </button>
  );
}

function Choice({ facet, label, counts }: { facet: Facet; label: string; counts: Counts }): ReactNode {
  const [chosen, choose] = useParam(facet);
  return (
    <select aria-label={label} value={chosen} onChange={(event) => choose(event.target.value)}>
      <option value="">All {facet}s</option>
      {choicesOf(counts[facet], chosen ? [chosen] : []).map(([value, count]) => (
        <option key={value} value={value}>
          {value} ({figure(count)})
        </option>
      ))}
    </select>
  );
}

const UNCOUNTED: Counts = { sync: {}, health: {}, project: {}, cluster: {} };

export function FilterBar({ counts = UNCOUNTED }: { counts?: Counts }): ReactNode {
  const [params] = useSearchParams();
  const [search, setSearch] = useParam("search");
  const [sort, setSort] = useParam("sort");
  return (
    <search className="filters">
      <div className="row">
        <Search label="Search applications" value={search} onChange={setSearch} />
        <Choice facet="project" label="Project" counts={counts} />
        <Choice facet="cluster" label="Cluster" counts={counts} />
        <select aria-label="Order" value={sort} onChange={(event) => setSort(event.target.value)}>
          <option value="">Problems first</option>
          <option value="name">By name</option>
        </select>
      </div>
      <div className="row counts">
        <div className="row" role="group" aria-label="Health">
          {HEALTH.map((value) => (
            <Count key={value} facet="health" value={value} counts={counts}>
              <Status of={value} />
            </Count>
          ))}
        </div>
        <div className="row" role="group" aria-label="Sync state">
          {SYNC.map((value) => (
            <Count key={value} facet="sync" value={value} counts={counts}>
              <SyncState of={value} />
            </Count>
          ))}
        </div>
        {isFiltered(params) && <Link href="/applications">Clear filters</Link>}
      </div>
    </search>
  );
}
