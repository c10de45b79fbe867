import { useQueries } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useGet } from "../api/cache.ts";
import { appUrl, get, TERCET } from "../api/http.ts";
import type { AppId, ApplicationPermissions, LoginOptions } from "../api/types.ts";
import { figure } from "../text/format.ts";
import { FreezeDialog, UnfreezeDialog } from "./FreezeDialog.tsx";
import { RefreshDialog } from "./RefreshDialog.tsx";

const DIALOGS = {
  Unfreeze: UnfreezeDialog,
  Freeze: FreezeDialog,
  Refresh: RefreshDialog,
  Sync: lazy(() => import("./SyncManyDialog.tsx")),
};
type Action = keyof typeof DIALOGS;

const MOST_ASKED = 8;

/** What is allowed for any of them. A larger selection is offered everything, and each refusal is a result. */
function useOffers(apps: readonly AppId[]): Record<Action, boolean> {
  const readOnly = useGet<LoginOptions>(`${TERCET}/login`).data?.readOnly;
  const urls = apps.length > MOST_ASKED ? [] : apps.map((app) => appUrl(TERCET, app, "/permissions"));
  const replies = useQueries({
    queries: urls.map((url) => ({ queryKey: [url], queryFn: () => get<ApplicationPermissions>(url) })),
  });
  const may = (right: "sync" | "update"): boolean =>
    !readOnly && (urls.length === 0 || replies.some(({ data }) => data?.[right]));
  return { Unfreeze: may("update"), Freeze: may("update"), Refresh: true, Sync: may("sync") };
}

export default function SelectionBar({ apps, children }: { apps: readonly AppId[]; children: ReactNode }): ReactNode {
  const offers = useOffers(apps);
  const [asked, setAsked] = useState<{ action: Action; apps: readonly AppId[] }>();
  const Asked = asked && DIALOGS[asked.action];
  return (
    <section className="card row selection" aria-label="Selection">
      <div className="row grow">
        <b role="status">{figure(apps.length)} selected</b>
        {children}
      </div>
      <div className="row">
        {(Object.keys(DIALOGS) as Action[]).map(
          (action) =>
            offers[action] && (
              <button
                key={action}
                type="button"
                className={action === "Sync" ? "primary" : undefined}
                onClick={() => setAsked({ action, apps })}
              >
                {action}…
              </button>
            ),
        )}
      </div>
      <Suspense>{Asked && <Asked apps={asked.apps} onClose={() => setAsked(undefined)} />}</Suspense>
    </section>
  );
}
