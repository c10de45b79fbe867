import type { ReactNode } from "react";
import { TERCET } from "../api/http.ts";
import type { ActivityList } from "../api/types.ts";
import { useApp, usePart } from "../application/context.ts";
import { Loaded } from "../kit/States.tsx";
import { Entries } from "./Entries.tsx";

export default function ActivityTab(): ReactNode {
  const { id } = useApp();
  return (
    <Loaded query={usePart<ActivityList>(TERCET, "/activity", 30_000)} what="the activity">
      {({ items }) => <Entries of={items} idOf={() => id} />}
    </Loaded>
  );
}
