import type { ReactNode } from "react";
import { ARGO, appUrl, get } from "../api/http.ts";
import { useWork } from "../api/work.ts";
import { Failure } from "../kit/States.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { useApp } from "./context.ts";
import { renewParts } from "./live.ts";

export function RefreshButton(): ReactNode {
  const { id } = useApp();
  const refresh = useWork({
    mutationFn: (kind: "normal" | "hard") => get(appUrl(ARGO, id, "", { refresh: kind })),
    onSuccess: renewParts,
  });
  return (
    <>
      <WorkButton
        icon="refresh"
        title="Compare with Git now. With Shift, also render again."
        busy={refresh.isPending}
        onClick={({ shiftKey }) => refresh.mutate(shiftKey ? "hard" : "normal")}
      >
        Refresh
      </WorkButton>
      <Failure error={refresh.error} />
    </>
  );
}
