import { AT_WORK, type Operation, type OperationState, type SyncView, TercetError } from "../../model/index.ts";
import { withoutCredentials } from "../../service/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { FRAME_MS, SyncLog, syncResultText, syncTree } from "../../views/index.ts";
import { isAsking } from "../ask.ts";
import { isTerminal, note, noteLines, say, styleFor, warn, warningLines } from "./terminal.ts";

/** Shows a running sync on standard error. */
export interface Progress {
  /** `view` is called only when something is drawn. */
  update(view: () => SyncView): void;
  /** A message that stays. */
  tell(message: string): void;
  warn(message: string): void;
  /** Draws the last state, if it is given. Safe to repeat. */
  close(last?: SyncView): void;
}

export const SILENT: Progress = { update: () => {}, tell: note, warn, close: () => {} };

function lineByLine(): Progress {
  const log = new SyncLog();
  return {
    update: (view) => say(log.news(view())),
    tell: note,
    warn,
    close: (last) => say(last ? log.news(last, { ended: true }) : []),
  };
}

async function redrawn(first: string): Promise<Progress> {
  const { stderr } = process;
  // Left visible, the cursor is right however the process ends.
  const screen = (await import("log-update")).createLogUpdate(stderr, { showCursor: true });
  const frame = (view: SyncView, now?: number): string =>
    syncTree(view, styleFor(stderr), { height: Math.max(3, (stderr.rows || 24) - 2), now }).join("\n");
  const tell = (message: string): void => screen.persist(noteLines(message).join("\n"));
  let latest = (): SyncView => ({ attempt: 0, waves: [], message: first });
  let told = "";
  const timer = setInterval(() => {
    if (isAsking()) return screen.done();
    const view = latest();
    // A retry would wipe out why the attempt failed, and one row would cut off how to confirm.
    const stays = view.retryAt !== undefined || view.wait?.kind === "confirmation";
    if (stays && view.message !== told) tell((told = view.message));
    screen(frame(view, Date.now()));
  }, FRAME_MS).unref();
  return {
    update: (view) => (latest = view),
    tell,
    warn: (message) => screen.persist(warningLines(message).join("\n")),
    close(last) {
      clearInterval(timer);
      screen.clear();
      if (last?.waves.length) screen.persist(`${frame(last)}\n\n`);
    },
  };
}

/** A tree that is redrawn on a terminal, where `first` says what happens before it. In a pipe, a line for each change. */
export const startProgress = async (first = AT_WORK.starting): Promise<Progress> =>
  isTerminal(process.stderr) ? redrawn(first) : lineByLine();

export function noteSkippedHooks({ sync }: Operation): void {
  if (sync?.resources?.length) note("This sync covers only the selected objects, and runs no hooks.");
  else if (sync?.syncStrategy?.apply) note("This sync only applies objects: it runs no hooks.");
}

/** What `sync -o json` prints of one application. */
function syncRecord(application: string, state: OperationState): object {
  const { phase, message, operation, startedAt, finishedAt, retryCount, syncResult } = state;
  const revisions = revisionsOf(syncResult) ?? [];
  return withoutCredentials({
    application,
    phase,
    message,
    dryRun: operation.sync?.dryRun ?? false,
    revision: revisions[0],
    revisions: revisions.length > 1 ? revisions : undefined,
    startedAt,
    finishedAt,
    retryCount,
    resources: syncResult?.resources ?? [],
  });
}

/**
 * Prints the result, or adds it to `records`, and sets the exit code. An operation in Error could not do its work, so
 * it throws.
 */
export function reportEnd(end: Parameters<typeof syncResultText>[0], records?: object[]): void {
  const { application, state } = end;
  records?.push(syncRecord(application, state));
  if (state.phase === "Error") throw new TercetError(state.message ?? `The sync of ${application} ended in an error.`);
  if (!records) process.stdout.write(syncResultText(end, styleFor(process.stdout)));
  process.exitCode = state.phase === "Succeeded" ? 0 : 1;
}
