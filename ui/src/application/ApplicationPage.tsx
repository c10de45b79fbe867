import { lazy, type ReactNode, Suspense, useState } from "react";
import { Link } from "wouter";
import { useGet } from "../api/cache.ts";
import { appUrl, hasStatus, TERCET, withQuery } from "../api/http.ts";
import type { AppId, Application, ApplicationPermissions } from "../api/types.ts";
import { useTitle } from "../kit/hooks.ts";
import { Disconnected, Empty, Loaded, Loading } from "../kit/States.tsx";
import { Timeline } from "../sync/Timeline.tsx";
import { appPath } from "../text/links.ts";
import { appKey } from "../text/objects.ts";
import { AppContext, type Question } from "./context.ts";
import { Header } from "./Header.tsx";
import { History } from "./History.tsx";
import { Holds } from "./Holds.tsx";
import { useLiveApplication } from "./live.ts";
import { Overview } from "./Overview.tsx";
import { Questions } from "./Questions.tsx";
import "./application.css";

const TABS = [
  { path: "", name: "Overview", View: Overview },
  { path: "diff", name: "Diff", View: lazy(() => import("../diff/DiffTab.tsx")) },
  { path: "sync", name: "Timeline", View: Timeline },
  { path: "resources", name: "Resources", View: lazy(() => import("../tree/TreeTab.tsx")) },
  { path: "history", name: "History", View: History },
  { path: "activity", name: "Activity", View: lazy(() => import("../activity/ActivityTab.tsx")) },
  { path: "restore", name: "Restore", View: lazy(() => import("../restore/RestoreTab.tsx")) },
  { path: "edit", View: lazy(() => import("../editor/EditTab.tsx")) },
];

interface ShownProps {
  id: AppId;
  tab: string;
  app: Application;
  may: ApplicationPermissions;
}

function Shown({ id, tab, app, may }: ShownProps): ReactNode {
  const [question, ask] = useState<Question>();
  const View = TABS.find(({ path }) => path === tab)?.View ?? Overview;
  const differing = app.status?.resources?.filter(({ status }) => status === "OutOfSync").length ?? 0;
  return (
    <AppContext value={{ id, app, may, ask }}>
      <Header />
      <Holds />
      <nav className="tabs app-tabs" aria-label="Views of the application">
        {TABS.map(
          ({ path, name }) =>
            name && (
              <Link key={path} href={appPath(id, path)} aria-current={path === tab ? "page" : undefined}>
                {name}
                {path === "diff" && differing > 0 && <span className="tag warn">{differing}</span>}
              </Link>
            ),
        )}
      </nav>
      <Suspense fallback={<Loading what="the view" />}>
        <View />
      </Suspense>
      {question && <Questions question={question} onClose={() => ask(undefined)} />}
    </AppContext>
  );
}

export default function ApplicationPage({ id, tab = "" }: { id: AppId; tab?: string }): ReactNode {
  useTitle(id.name);
  const { query, isGone, isLost } = useLiveApplication(id);
  const permissions = useGet<ApplicationPermissions>(appUrl(TERCET, id, "/permissions"), { everyMs: 30_000 });
  if (isGone || hasStatus(query.error, 403, 404)) {
    return (
      <Empty title={isGone ? `${id.name} is gone` : `There is no application ${id.name}`}>
        <p>{isGone ? "It has been deleted, or you may no longer see it." : "Or you may not see it."}</p>
        <Link href={withQuery("/restore", { application: appKey(id) })}>Look for its deleted objects</Link>
        <Link href="/applications">Go to the applications</Link>
      </Empty>
    );
  }
  return (
    <div className={tab === "resources" ? "page filling" : "page"}>
      {isLost && <Disconnected />}
      <Loaded query={query} what={id.name}>
        {(app) => (
          <Loaded query={permissions} what={id.name}>
            {/* A question about one Application must not pass to another that has taken its name. */}
            {(may) => <Shown key={app.metadata.uid} id={id} tab={tab} app={app} may={may} />}
          </Loaded>
        )}
      </Loaded>
    </div>
  );
}
