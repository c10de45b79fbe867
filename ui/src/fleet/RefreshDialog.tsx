import { type ReactNode, useState } from "react";
import { Check } from "../kit/Fields.tsx";
import { BatchDialog, type BatchProps, Names } from "./BatchDialog.tsx";
import { refreshJob } from "./jobs.ts";

export function RefreshDialog(props: BatchProps): ReactNode {
  const [hard, setHard] = useState(false);
  return (
    <BatchDialog {...props} action="Refresh" jobs={() => props.apps.map((app) => refreshJob(app, hard))}>
      <p>Compares with Git now. Where sync is automated, it follows what this finds.</p>
      <Check checked={hard} onChange={setHard}>
        Also render the sources again
      </Check>
      <Names of={props.apps} />
    </BatchDialog>
  );
}
