import { useQueries } from "@tanstack/react-query";
import { useGet } from "./cache.ts";
import { ARGO, get } from "./http.ts";
import type { AppProject, ItemList } from "./types.ts";

export type Right = readonly [resource: string, action: string, object: string];

/** For each right, whether the user has it, or nothing while the server has not answered. */
function useAnswers(rights: readonly Right[]): (boolean | undefined)[] {
  const urls = rights.map((right) => `${ARGO}/account/can-i/${right.map(encodeURIComponent).join("/")}`);
  const queries = urls.map((url) => ({
    queryKey: [url],
    queryFn: () => get<{ value: string }>(url),
    staleTime: 30_000,
  }));
  return useQueries({ queries }).map(({ data, isPending }) => (isPending ? undefined : data?.value === "yes"));
}

/** For each right, whether the user has it. Until the server has said so, they do not. */
export const useRights = (rights: readonly Right[]): boolean[] => useAnswers(rights).map(Boolean);

const MOST_PROJECTS_ASKED = 30;

interface Projects {
  /** Those in which the user may create applications. Where a rule allows only some names, all that they see. */
  readonly usable: string[];
  readonly mayCreate: boolean;
  readonly isKnown: boolean;
}

export function useProjects(): Projects {
  const { data, isPending } = useGet<ItemList<AppProject>>(`${ARGO}/projects`);
  const names = data?.items.map(({ metadata }) => metadata.name) ?? [];
  const [anywhere] = useAnswers([["applications", "create", "*/*"]]);
  const asked = anywhere ? [] : names.slice(0, MOST_PROJECTS_ASKED);
  const answers = useAnswers(asked.map((name) => ["applications", "create", `${name}/*`]));
  const allowed = asked.filter((_, index) => answers[index]);
  return {
    usable: allowed.length > 0 ? [...allowed, ...names.slice(asked.length)] : names,
    mayCreate: anywhere || allowed.length > 0,
    isKnown: !isPending && ![anywhere, ...answers].includes(undefined),
  };
}
