import type { UseQueryResult } from "@tanstack/react-query";
import { createContext, use } from "react";
import { useGet } from "../api/cache.ts";
import { appUrl, type Query } from "../api/http.ts";
import type { AppId, Application, ApplicationPermissions, HistoryEntry } from "../api/types.ts";

/** A change that the page asks about before it makes it. */
export type Question =
  | { readonly kind: "sync"; readonly prune?: boolean; readonly only?: string }
  | { readonly kind: "rollback"; readonly entry: HistoryEntry }
  | { readonly kind: "suggestion"; readonly snippet: string }
  | { readonly kind: "terminate" | "confirm" | "delete" | "freeze" | "unfreeze" };

export interface AppScope {
  readonly id: AppId;
  readonly app: Application;
  readonly may: ApplicationPermissions;
  readonly ask: (question: Question) => void;
}

export const AppContext = createContext<AppScope | undefined>(undefined);

export const useApp = (): AppScope => use(AppContext) as AppScope;

/** The replies that are fetched again when the Application changes. Each is renewed at its own pace. */
export const PARTS = [
  "/why",
  "/plan",
  "/diff",
  "/managed-resources",
  "/resource-tree",
  "/resource",
  "/resource/actions",
  "/events",
  "/summary",
  "/activity",
  "/restore",
] as const;

/** Pods and drifted values also change while the Application stays the same, hence `everyMs`. */
export function usePart<T>(
  api: string,
  part: (typeof PARTS)[number],
  everyMs: number | false,
  query?: Query,
): UseQueryResult<T> {
  return useGet<T>(appUrl(api, useApp().id, part, query), { group: part, everyMs });
}
