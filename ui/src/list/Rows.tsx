import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { ApplicationSummary } from "../api/types.ts";
import { Failure } from "../kit/States.tsx";
import { Status, SyncState } from "../kit/Status.tsx";
import { Ago, Revision } from "../kit/Text.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { figure } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { withLocalTimes } from "../text/time.ts";
import { PAGE_SIZE, pagesFor } from "./filters.ts";
import { marksOf } from "./marks.ts";
import { pageQuery } from "./pages.ts";
import { rememberScroll, scrolledTo } from "./place.ts";
import type { Selection } from "./selection.ts";

/** As in list.css. A guess would bring the reader back to another row. */
const rowHeight = (): number => (innerWidth < 760 ? 82 : 57);

function Activity({ app: { deleting, phase, syncedAt } }: { app: ApplicationSummary }): ReactNode {
  if (deleting) return <Status of="Terminating">Deleting</Status>;
  if (phase === "Running") return <Status of={phase}>Syncing</Status>;
  if (phase && phase !== "Succeeded") return <Status of={phase} />;
  return syncedAt ? <Ago time={syncedAt} /> : <span className="quiet">Never</span>;
}

interface RowProps {
  app: ApplicationSummary;
  isSelected: boolean;
  onSelect: Selection["set"];
}

const Row = memo(function Row({ app, isSelected, onSelect }: RowProps): ReactNode {
  const marks = marksOf(app);
  const source = `${app.repoURL.replace(/^\w+:\/\/|\.git$/g, "")} · ${app.path}`;
  const line = app.problem ? withLocalTimes(app.problem) : (marks[0]?.text ?? source);
  return (
    <>
      <label className="pick">
        <input
          type="checkbox"
          aria-label={`Select ${app.name}`}
          checked={isSelected}
          onChange={(event) => onSelect(app, event.target.checked)}
        />
      </label>
      <Link className="app-row" href={appPath(app)}>
        <span className="lines app-name">
          <span className="app-title">
            <span className="clip">
              <b>{app.name}</b> <small>{app.project}</small>
            </span>
            {marks.map(({ word, text }) => (
              <span key={word} className="tag busy" title={text}>
                {word}
              </span>
            ))}
          </span>
          <span className={app.problem ? "clip" : "clip quiet"} title={line}>
            {line}
          </span>
        </span>
        <Status of={app.health} />
        <SyncState of={app.sync} />
        <span className="lines wide-only">
          <span className="clip">{app.destinationNamespace}</span>
          <small className="clip">{app.cluster}</small>
        </span>
        <span className="lines wide-only">
          <Activity app={app} />
          <small className="clip">
            {app.automated ? "Automated" : "Manual"} <Revision of={[app.revision]} />
          </small>
        </span>
      </Link>
    </>
  );
});

function moveFocus(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
    event.preventDefault();
    document.querySelector<HTMLElement>(".selection > .row + .row > :last-child")?.focus();
  }
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const row = (event.target as Element).closest("li");
  const next = event.key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
  next?.querySelector<HTMLElement>(event.target instanceof HTMLInputElement ? "input" : "a")?.focus();
}

interface RowsProps {
  /** The first page, or its first rows while `total` is not known. */
  items: readonly ApplicationSummary[];
  total?: number;
  filters: string;
  /** Whether the rows are those of the filters in the address. */
  isCurrent: boolean;
  selection: Selection;
}

/** Draws only the rows in view, and fetches their pages as they come near. */
export function Rows({ items, total, filters, isCurrent, selection }: RowsProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: total ?? items.length,
    getScrollElement: () => scroller.current,
    estimateSize: rowHeight,
    initialOffset: () => scrolledTo(filters),
    overscan: 10,
    useFlushSync: false,
  });
  useEffect(() => {
    const top = scrolledTo(filters);
    scroller.current?.scrollTo(0, top);
    rememberScroll(filters, top);
  }, [filters]);
  const rows = virtual.getVirtualItems();
  const later = pagesFor(rows.map(({ index }) => index)).filter((page) => page > 0);
  const replies = useQueries({ queries: later.map((page) => pageQuery(filters, page)) });
  const failed = replies.find(({ error, data }) => error && !data);
  const pages = new Map([[0, items], ...later.map((page, index) => [page, replies[index]?.data?.items] as const)]);
  return (
    <div className="card app-list">
      <div className="app-row heads">
        <span>
          <WorkButton
            className="plain small"
            disabled={!isCurrent || !total}
            busy={selection.all.isPending}
            onClick={() => selection.all.mutate(filters)}
          >
            Select all {total && figure(total)}
          </WorkButton>
        </span>
        {["Health", "Sync", "Destination", "Last sync"].map((head) => (
          <span key={head} className="wide-only" aria-hidden="true">
            {head}
          </span>
        ))}
      </div>
      {failed && <Failure error={failed.error} retry={failed.refetch} />}
      <div
        ref={scroller}
        className="scroller"
        onScroll={(event) => rememberScroll(filters, event.currentTarget.scrollTop)}
      >
        <ul
          className="virtual"
          aria-label="Applications"
          style={{ height: virtual.getTotalSize() }}
          onKeyDown={moveFocus}
        >
          {rows.map(({ index, start }) => {
            const app = pages.get(Math.floor(index / PAGE_SIZE))?.[index % PAGE_SIZE];
            return (
              <li
                key={index}
                ref={virtual.measureElement}
                data-index={index}
                aria-posinset={index + 1}
                aria-setsize={total ?? -1}
                style={{ top: start }}
              >
                {app ? (
                  <Row key={appPath(app)} app={app} isSelected={selection.has(app)} onSelect={selection.set} />
                ) : (
                  <div className="app-row quiet">Loading…</div>
                )}
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}
