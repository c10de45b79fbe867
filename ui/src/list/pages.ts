import { keepPreviousData, type QueryFunctionContext, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../api/cache.ts";
import { get, type Query, TERCET, withQuery } from "../api/http.ts";
import { renewer } from "../api/stream.ts";
import type { ApplicationPage, ApplicationRows, ApplicationSummary } from "../api/types.ts";
import { PAGE_SIZE, queryOf } from "./filters.ts";
import { scrolledTo } from "./place.ts";

const [FIRST_ROWS, LARGEST_PAGE] = [30, 1000];

export const renewPages = renewer("list", 700);

interface PageQuery {
  readonly queryKey: readonly string[];
  readonly queryFn: (context: QueryFunctionContext) => Promise<ApplicationPage>;
}

const urlOf = (filters: string, more: Query): string =>
  withQuery(`${TERCET}/applications`, { ...queryOf(new URLSearchParams(filters)), ...more });

/** The server filters and sorts, and the browser holds only the pages in view. */
export function pageQuery(filters: string, page: number): PageQuery {
  const url = urlOf(filters, { offset: page * PAGE_SIZE, limit: PAGE_SIZE });
  return { queryKey: ["list", url], queryFn: ({ signal }) => get(url, signal) };
}

export interface Listing {
  readonly query: UseQueryResult<ApplicationPage>;
  /** The first page with the counts, once it has come. */
  readonly page?: ApplicationPage;
  readonly items: readonly ApplicationSummary[];
}

/** A list that opens at its top asks for a screenful of rows first, since counting takes the longer the more there are. */
export function useListing(filters: string): Listing {
  const first = pageQuery(filters, 0);
  const [opening] = useState(() => (scrolledTo(filters) || cache.getQueryData(first.queryKey) ? undefined : filters));
  const url = urlOf(opening ?? "", { offset: 0, limit: FIRST_ROWS, counts: false });
  const isOpening = opening === filters;
  const rows = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<ApplicationRows>(url, signal),
    enabled: isOpening,
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  const query = useQuery({ ...first, enabled: !isOpening || !rows.isPending, placeholderData: keepPreviousData });
  const early = isOpening && query.isPending ? rows.data?.items : undefined;
  return { query, page: query.data, items: query.data?.items ?? early ?? [] };
}

/** By name, since that order does not change between the pages as states do. */
export async function allMatching(filters: string, signal?: AbortSignal): Promise<ApplicationSummary[]> {
  const found: ApplicationSummary[] = [];
  for (;;) {
    const url = urlOf(filters, { sort: "name", offset: found.length, limit: LARGEST_PAGE, counts: false });
    const { items } = await get<ApplicationRows>(url, signal);
    found.push(...items);
    if (items.length < LARGEST_PAGE) return found;
  }
}
