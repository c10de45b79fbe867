import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { BASE } from "../api/http.ts";
import type { AppId } from "../api/types.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Badge, type Look } from "../kit/Status.tsx";
import { Some } from "../kit/Text.tsx";
import { counted, figure } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { appKey } from "../text/objects.ts";
import { countIn, type Job, type Outcome, type Result, sortedResults } from "./batch.ts";
import { useBatch } from "./use-batch.ts";
import "./fleet.css";

const LOOKS: Readonly<Record<Outcome["state"], readonly [Look, string]>> = {
  queued: [["quiet", "pending"], "Queued"],
  sending: [["busy", "busy"], "Sending"],
  running: [["busy", "busy"], "Running"],
  done: [["good", "good"], "Done"],
  failed: [["bad", "failed"], "Failed"],
  skipped: [["quiet", "paused"], "Left out"],
};

/** It opens in a tab of its own, so that the other results stay. */
const AppLink = ({ app }: { app: AppId }): ReactNode => (
  <a href={BASE + appPath(app)} title={appKey(app)} target="_blank" rel="noopener">
    {app.name}
  </a>
);

function Results({ results }: { results: readonly Result[] }): ReactNode {
  const tally = useRef<HTMLParagraphElement>(null);
  // A second Enter must not press the button that now stops or closes.
  useEffect(() => tally.current?.focus(), []);
  const [done, failed, skipped] = [countIn(results, "done"), countIn(results, "failed"), countIn(results, "skipped")];
  const more = `${failed > 0 ? `, ${figure(failed)} failed` : ""}${skipped > 0 ? `, ${figure(skipped)} left out` : ""}`;
  return (
    <>
      <p ref={tally} className="tally" role="status" tabIndex={-1}>
        {figure(done)} of {figure(results.length)} done{more}
      </p>
      <progress className="batch" aria-label="Progress" max={results.length} value={done + failed + skipped} />
      <Some of={sortedResults(results)} step={50} noun="application">
        {({ app, state, message }) => (
          <div key={appKey(app)} className="result" role="group" aria-label={app.name}>
            <Badge look={LOOKS[state][0]}>{LOOKS[state][1]}</Badge>
            <span className="lines">
              <AppLink app={app} />
              {message && <small className="prose">{message}</small>}
            </span>
          </div>
        )}
      </Some>
    </>
  );
}

export interface BatchProps {
  apps: readonly AppId[];
  onClose: () => void;
}

interface BatchDialogProps extends BatchProps {
  action: string;
  /** The words on the button, where they say more than the action. */
  verb?: string;
  danger?: boolean;
  disabled?: boolean;
  /** For one application, where success leaves nothing to read. */
  closesOnSuccess?: boolean;
  jobs: () => readonly Job[];
  children: ReactNode;
}

/** Asks once about any number of applications, and then shows the progress and a result for each. */
export function BatchDialog(props: BatchDialogProps): ReactNode {
  const { apps, action, verb = action, danger, disabled, closesOnSuccess, jobs, onClose, children } = props;
  const { results, start, stop } = useBatch();
  const close = useEffectEvent(onClose);
  const isOver = closesOnSuccess && results?.length === 1 && results[0]?.state === "done";
  useEffect(() => {
    if (isOver) close();
  }, [isOver]);
  const has = (state: Outcome["state"]): boolean => countIn(results ?? [], state) > 0;
  const [label, mutate] = !results ? [verb, () => start(jobs())] : has("queued") ? ["Stop", stop] : ["Close", onClose];
  return (
    <Dialog
      title={`${action} ${apps.length === 1 ? apps[0]?.name : counted(apps.length, "application")}`}
      verb={label}
      danger={danger && !results}
      disabled={disabled && !results}
      work={{ mutate, error: null, isPending: false }}
      report={results && (has("queued") ? "unfinished" : "finished")}
      note={
        (has("running") || has("sending")) &&
        !has("queued") && <small className="grow">What has been sent goes on after you close this.</small>
      }
      onClose={onClose}
    >
      {results ? <Results results={results} /> : children}
    </Dialog>
  );
}

export const Names = ({ of }: { of: readonly AppId[] }): ReactNode =>
  of.length > 1 && (
    <div className="row">
      <Some of={of} step={30} noun="application">
        {(app) => (
          <span key={appKey(app)} className="tag quiet clip" title={appKey(app)}>
            {app.name}
          </span>
        )}
      </Some>
    </div>
  );
