import { lazy, type ReactNode, Suspense } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { useGet } from "../api/cache.ts";
import { ARGO, TERCET } from "../api/http.ts";
import type { LoginOptions, UserInfo } from "../api/types.ts";
import { Empty, Loaded, Loading, Notice } from "../kit/States.tsx";
import { ListPage } from "../list/ListPage.tsx";
import { Boundary } from "./Boundary.tsx";
import { SignIn } from "./SignIn.tsx";
import { TopBar } from "./TopBar.tsx";
import "./shell.css";

const ApplicationPage = lazy(() => import("../application/ApplicationPage.tsx"));
const ByName = lazy(() => import("../application/ByName.tsx"));
const NewPage = lazy(() => import("../editor/NewPage.tsx"));
const SetsPage = lazy(() => import("../sets/SetsPage.tsx"));
const SetPage = lazy(() => import("../sets/SetPage.tsx"));
const PreviewPage = lazy(() => import("../sets/PreviewPage.tsx"));
const ActivityPage = lazy(() => import("../activity/ActivityPage.tsx"));
const RestorePage = lazy(() => import("../restore/RestorePage.tsx"));
const ProjectsPage = lazy(() => import("../settings/projects/ProjectsPage.tsx"));
const ProjectPage = lazy(() => import("../settings/projects/ProjectPage.tsx"));
const AccountsPage = lazy(() => import("../settings/accounts/AccountsPage.tsx"));
const RepositoriesPage = lazy(() => import("../settings/repositories/RepositoriesPage.tsx"));
const ClustersPage = lazy(() => import("../settings/ClustersPage.tsx"));
const DoctorPage = lazy(() => import("../doctor/DoctorPage.tsx"));
const AuditPage = lazy(() => import("../settings/AuditPage.tsx"));

function Pages({ readOnly }: Pick<LoginOptions, "readOnly">): ReactNode {
  return (
    <Switch>
      <Route path="/applications" component={ListPage} />
      <Route path="/applications/:name">{({ name }) => <ByName name={name} />}</Route>
      <Route path="/applications/:namespace/:name/:tab?">
        {({ namespace, name, tab }) => (
          <ApplicationPage key={`${namespace}/${name}`} id={{ namespace, name }} tab={tab} />
        )}
      </Route>
      {!readOnly && <Route path="/new" component={NewPage} />}
      <Route path="/applicationsets" component={SetsPage} />
      <Route path="/applicationsets/preview" component={PreviewPage} />
      <Route path="/applicationsets/:namespace/:name/:tab?">
        {({ namespace, name, tab }) => <SetPage key={`${namespace}/${name}`} id={{ namespace, name }} tab={tab} />}
      </Route>
      <Route path="/activity" component={ActivityPage} />
      <Route path="/restore">
        <RestorePage readOnly={readOnly} />
      </Route>
      <Route path="/projects" component={ProjectsPage} />
      <Route path="/projects/:name" component={ProjectPage} />
      <Route path="/accounts" component={AccountsPage} />
      <Route path="/repositories" component={RepositoriesPage} />
      <Route path="/clusters" component={ClustersPage} />
      <Route path="/clusters/audit" component={AuditPage} />
      <Route path="/doctor" component={DoctorPage} />
      <Route path={/^\/(?:login)?$/}>
        <Redirect to="/applications" replace />
      </Route>
      <Route>
        <Empty title="There is no such page">
          <Link href="/applications">Go to the applications</Link>
        </Empty>
      </Route>
    </Switch>
  );
}

/** Signing in happens in place, so a link leads to its page afterwards. */
function Gate({ user, options }: { user: UserInfo; options: LoginOptions }): ReactNode {
  const [path] = useLocation();
  if (!user.loggedIn && (!options.anonymous || path === "/login")) return <SignIn options={options} />;
  return (
    <>
      <TopBar user={user} />
      {options.readOnly && (
        <aside className="banner" aria-label="Read-only">
          <Notice tone="busy" title="Read-only.">
            These are Tercet's own verdicts. It writes nothing, so any sync that you see is another controller's.
          </Notice>
        </aside>
      )}
      <main id="main" tabIndex={-1}>
        <Boundary place={path}>
          <Suspense fallback={<Loading what="the page" />}>
            <Pages readOnly={options.readOnly} />
          </Suspense>
        </Boundary>
      </main>
    </>
  );
}

export function App(): ReactNode {
  const user = useGet<UserInfo>(`${ARGO}/session/userinfo`);
  const options = useGet<LoginOptions>(`${TERCET}/login`);
  return (
    <Loaded query={options} what="Tercet">
      {(ways) => (
        <Loaded query={user} what="Tercet">
          {(info) => <Gate user={info} options={ways} />}
        </Loaded>
      )}
    </Loaded>
  );
}
