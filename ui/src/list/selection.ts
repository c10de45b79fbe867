import { useCallback, useMemo, useState } from "react";
import type { AppId } from "../api/types.ts";
import { useWork, type Work } from "../api/work.ts";
import { appKey } from "../text/objects.ts";
import { allMatching } from "./pages.ts";

export interface Selection {
  readonly apps: readonly AppId[];
  readonly has: (app: AppId) => boolean;
  readonly set: (app: AppId, isSelected: boolean) => void;
  readonly clear: () => void;
  /** Takes the applications that match just now, so one that appears later is never acted on unseen. */
  readonly all: Work<string>;
}

export function useSelection(): Selection {
  const [chosen, setChosen] = useState<ReadonlyMap<string, AppId>>(new Map());
  const all = useWork({
    mutationFn: (filters: string) => allMatching(filters),
    onSuccess: (found) =>
      setChosen(new Map(found.map(({ namespace, name }) => [appKey({ namespace, name }), { namespace, name }]))),
  });
  const set = useCallback(({ namespace, name }: AppId, isSelected: boolean) => {
    setChosen((before) => {
      const [app, next] = [{ namespace, name }, new Map(before)];
      if (isSelected) next.set(appKey(app), app);
      else next.delete(appKey(app));
      return next;
    });
  }, []);
  const apps = useMemo(() => [...chosen.values()], [chosen]);
  return { apps, has: (app) => chosen.has(appKey(app)), set, clear: () => setChosen(new Map()), all };
}
