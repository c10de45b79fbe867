import { lazy, type ReactNode, Suspense } from "react";
import { Link, useSearchParams } from "wouter";
import { hasStatus, TERCET } from "../api/http.ts";
import { useProjects } from "../api/rights.ts";
import { useStream } from "../api/stream.ts";
import { useSettled, useTitle } from "../kit/hooks.ts";
import { Icon } from "../kit/Icon.tsx";
import { Disconnected, Empty, Failure, Loading, Notice } from "../kit/States.tsx";
import { figure } from "../text/format.ts";
import { FilterBar } from "./FilterBar.tsx";
import { type Listing, renewPages, useListing } from "./pages.ts";
import { Rows } from "./Rows.tsx";
import { type Selection, useSelection } from "./selection.ts";
import "./list.css";

const SelectionBar = lazy(() => import("../fleet/SelectionBar.tsx"));

/** The server looks at every application when the stream opens, so that waits for the first rows. */
const Live = (): ReactNode => useStream(`${TERCET}/stream/applications`, renewPages) && <Disconnected />;

function Trouble({ listing: { query, page } }: { listing: Listing }): ReactNode {
  const { error, refetch } = query;
  if (hasStatus(error, 400)) {
    return (
      <Notice tone="bad" title="The address has a bad filter." action={<Link href="/applications">Show all</Link>}>
        {error?.message}
      </Notice>
    );
  }
  if (!page) return <Failure error={error} title="Could not load the applications." retry={refetch} />;
  return !hasStatus(error, 0) && <Failure error={error} title="This is out of date." retry={refetch} />;
}

function Results({
  listing,
  ...rest
}: {
  listing: Listing;
  filters: string;
  isCurrent: boolean;
  selection: Selection;
}): ReactNode {
  const { items, page, query } = listing;
  if (items.length > 0) return <Rows items={items} total={page?.total} {...rest} />;
  if (!page) return !query.error && <Loading what="the applications" />;
  if (page.unfiltered === 0) {
    return (
      <Empty title="No applications yet">
        <p>There are none, or none that you may see. Application manifests applied to the cluster appear here.</p>
      </Empty>
    );
  }
  return (
    <Empty title="No application matches">
      <Link href="/applications">Show all {figure(page.unfiltered)}</Link>
    </Empty>
  );
}

export function ListPage(): ReactNode {
  useTitle("Applications");
  const [params] = useSearchParams();
  const filters = useSettled(params.toString(), 120);
  const listing = useListing(filters);
  const selection = useSelection();
  const { mayCreate } = useProjects();
  const { total = 0, unfiltered, counts } = listing.page ?? {};
  const isCurrent = filters === params.toString() && !listing.query.isPlaceholderData;
  return (
    <div className="page filling">
      <header className="page-head">
        <h1>Applications</h1>
        <span className="quiet grow" role="status">
          {unfiltered ? (total === unfiltered ? figure(total) : `${figure(total)} of ${figure(unfiltered)}`) : ""}
        </span>
        {mayCreate && (
          <Link className="button" href="/new">
            <Icon name="plus" />
            New application
          </Link>
        )}
      </header>
      {!listing.query.isPending && <Live />}
      {unfiltered !== 0 && <FilterBar counts={counts} />}
      <Trouble listing={listing} />
      <Failure error={selection.all.error} title="Could not select them." />
      {/* It shows below the rows, but comes before them, which are too many to tab through. */}
      {selection.apps.length > 0 && (
        <Suspense>
          <SelectionBar apps={selection.apps}>
            <button type="button" className="plain" onClick={selection.clear}>
              Clear
            </button>
          </SelectionBar>
        </Suspense>
      )}
      <Results listing={listing} filters={filters} isCurrent={isCurrent} selection={selection} />
    </div>
  );
}
