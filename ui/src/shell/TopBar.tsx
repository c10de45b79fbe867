import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { ARGO, BASE, send } from "../api/http.ts";
import type { UserInfo } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { Icon, Mark } from "../kit/Icon.tsx";
import { Failure } from "../kit/States.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { toggleTheme } from "./theme.ts";

const SECTIONS = {
  "/applications": "Applications",
  "/applicationsets": "Sets",
  "/activity": "Activity",
  "/projects": "Projects",
  "/repositories": "Repositories",
  "/clusters": "Clusters",
  "/accounts": "Accounts",
  "/doctor": "Doctor",
};

export function TopBar({ user }: { user: UserInfo }): ReactNode {
  const [path] = useLocation();
  // A new page forgets all that this user was shown.
  const signOut = useWork({
    // The provider may have a page of its own to sign out at, to which only a navigation can lead.
    mutationFn: async () => (user.iss === "argocd" ? send("DELETE", `${ARGO}/session`) : undefined),
    onSuccess: () => location.assign(user.iss === "argocd" ? `${BASE}/` : `${BASE}/auth/logout`),
  });
  return (
    <>
      <header className="top-bar">
        <a className="skip button" href="#main">
          Skip to the content
        </a>
        <Link className="brand" href="/applications">
          <Mark />
          Tercet
        </Link>
        <nav className="tabs" aria-label="Sections">
          {Object.entries(SECTIONS).map(([href, name]) => (
            <Link key={href} href={href} aria-current={`${path}/`.startsWith(`${href}/`) ? "page" : undefined}>
              {name}
            </Link>
          ))}
        </nav>
        <div className="row account">
          <button
            type="button"
            className="plain theme"
            aria-label="Switch between light and dark"
            onClick={toggleTheme}
          >
            <Icon name="sun" />
            <Icon name="moon" />
          </button>
          <span className="quiet clip">{user.username}</span>
          {user.loggedIn ? (
            <WorkButton className="plain" busy={signOut.isPending} onClick={() => signOut.mutate()}>
              Sign out
            </WorkButton>
          ) : (
            <Link href="/login">Sign in</Link>
          )}
        </div>
      </header>
      <Failure error={signOut.error} title="You are still signed in." />
    </>
  );
}
