import { type ReactNode, useId, useState } from "react";
import { Field } from "../kit/Fields.tsx";
import { BatchDialog, type BatchProps, Names } from "./BatchDialog.tsx";
import { freezeJob, unfreezeJob } from "./jobs.ts";

const LENGTHS = [
  ["", "When someone unfreezes"],
  ["30m", "In 30 minutes"],
  ["2h", "In 2 hours"],
  ["8h", "In 8 hours"],
  ["24h", "In 1 day"],
  ["72h", "In 3 days"],
  ["168h", "In 1 week"],
];

/** For one application, or for many. */
export function FreezeDialog(props: BatchProps): ReactNode {
  const [reason, setReason] = useState("");
  const [duration, setDuration] = useState("");
  const id = useId();
  return (
    <BatchDialog
      {...props}
      action="Freeze"
      disabled={!reason.trim()}
      closesOnSuccess
      jobs={() => props.apps.map((app) => freezeJob(app, { reason, duration: duration || undefined }))}
    >
      <p>
        Automation, parents and sets leave a frozen application alone. A sync that someone asks for still works. This
        replaces any earlier freeze.
      </p>
      <Field label="Reason" required value={reason} onChange={setReason} />
      <div className="field">
        <label htmlFor={id}>Ends</label>
        <select id={id} value={duration} onChange={(event) => setDuration(event.target.value)}>
          {LENGTHS.map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      </div>
      <Names of={props.apps} />
    </BatchDialog>
  );
}

export const UnfreezeDialog = (props: BatchProps): ReactNode => (
  <BatchDialog {...props} action="Unfreeze" closesOnSuccess jobs={() => props.apps.map(unfreezeJob)}>
    <p>Automation, parents and sets take over again. What they have held back may be synced or pruned at once.</p>
    <Names of={props.apps} />
  </BatchDialog>
);
