import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { get, TERCET, withQuery } from "../api/http.ts";
import type { AllActivity } from "../api/types.ts";
import { useTitle } from "../kit/hooks.ts";
import { Loaded } from "../kit/States.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { figure } from "../text/format.ts";
import { Entries } from "./Entries.tsx";
import "../application/application.css";

const [USUAL, MOST] = [100, 1000];

export default function ActivityPage(): ReactNode {
  useTitle("Activity");
  const [limit, setLimit] = useState(USUAL);
  const url = withQuery(`${TERCET}/activity`, { limit });
  const query = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<AllActivity>(url, signal),
    placeholderData: keepPreviousData,
    refetchInterval: 15_000,
  });
  return (
    <div className="page">
      <header className="page-head">
        <h1 className="grow">Activity</h1>
        <Link className="button" href="/restore">
          Restore a deleted application
        </Link>
      </header>
      <Loaded query={query} what="the activity">
        {({ items }) => (
          <>
            <Entries of={items} idOf={(each) => ({ name: each.application, namespace: each.appNamespace })} areNamed />
            {items.length >= USUAL && (
              <p className="row quiet">
                A search covers these latest {figure(items.length)} entries.
                {(limit < MOST || query.isPlaceholderData) && (
                  <WorkButton className="small" busy={query.isPlaceholderData} onClick={() => setLimit(MOST)}>
                    Load up to {figure(MOST)}
                  </WorkButton>
                )}
              </p>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
