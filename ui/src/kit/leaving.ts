import { useEffect } from "react";
import type { RouterProps } from "wouter";

/** The page that holds unsaved edits, if one does. */
let guarded: { readonly url: URL; readonly onDiscard: () => void } | undefined;

/** The browser's own question is the only one that a navigation waits for. */
function mayGoTo(to: string): boolean {
  if (!guarded || new URL(to, location.href).pathname === guarded.url.pathname) return true;
  if (!confirm("Leave, and discard your edits?")) return false;
  guarded.onDiscard();
  return true;
}

/** For the router: every link and redirect passes through it. */
export const askingFirst: RouterProps["aroundNav"] = (navigate, to, options) => {
  if (mayGoTo(to)) navigate(to, options);
};

/** Back has changed the address already, and the router must not hear of that. So this listens before the router does. */
export function guardHistory(): void {
  addEventListener("popstate", (event) => {
    if (mayGoTo(location.href)) return;
    event.stopImmediatePropagation();
    history.pushState(null, "", guarded?.url);
  });
}

/** For a page that has just saved what it held. */
export function allowLeaving(): void {
  guarded = undefined;
}

const objectToUnload = (event: Event): void => event.preventDefault();

/** Asks before a link, Back or a reload takes unsaved edits away. */
export function useLeavingGuard(isUnsaved: boolean, onDiscard: () => void): void {
  useEffect(() => {
    if (!isUnsaved) return undefined;
    guarded = { url: new URL(location.href), onDiscard };
    addEventListener("beforeunload", objectToUnload);
    return () => {
      allowLeaving();
      removeEventListener("beforeunload", objectToUnload);
    };
  }, [isUnsaved, onDiscard]);
}
