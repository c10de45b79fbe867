import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { cache } from "../api/cache.ts";
import { ARGO, appUrl, get, hasStatus, send, TERCET } from "../api/http.ts";
import { stringifyJson } from "../api/json.ts";
import type { AppId, Application, EditCheck } from "../api/types.ts";
import { isSame } from "../text/changes.ts";
import { editableOf, patchFor } from "./edit.ts";

type Proposal = { readonly application: unknown } | { readonly delete: true };

export const checkEdit = (id: AppId, proposal: Proposal): Promise<EditCheck> =>
  send("POST", appUrl(TERCET, id, "/check-edit"), proposal);

/** Whether a parent or a set would undo the change. A dialog asks once, when it opens. */
export function useUndoing(id: AppId, proposal: Proposal | undefined): UseQueryResult<EditCheck> {
  return useQuery({
    queryKey: ["check-edit", id],
    queryFn: () => proposal && checkEdit(id, proposal),
    enabled: proposal !== undefined,
    staleTime: "static",
    gcTime: 0,
  });
}

/** Saves an edit of `base`, unless it would overwrite a change that someone has made since. */
export async function saveEdit(id: AppId, base: Application, edited: object): Promise<Application> {
  const url = appUrl(ARGO, id);
  try {
    return await send("PATCH", url, { patch: stringifyJson(patchFor(base, edited)), patchType: "json" });
  } catch (error) {
    if (!hasStatus(error, 400)) throw error;
    const latest = await get<Application>(url);
    if (latest.metadata.uid === base.metadata.uid && isSame(editableOf(latest), editableOf(base))) throw error;
    cache.setQueryData([url], latest);
    throw new Error("Someone else has just changed the Application.", { cause: error });
  }
}
