import { Termination } from "../../engine/index.ts";
import { type Application, type SyncView, TercetError } from "../../model/index.ts";
import type { Session } from "../../service/index.ts";
import { withSelected } from "../client/client.ts";
import { serverFor } from "../client/login.ts";
import { withSession } from "../connect.ts";
import { printedAsData } from "../output/data.ts";
import { noteSkippedHooks, reportEnd, SILENT, startProgress } from "../output/progress.ts";
import { follow } from "./follow.ts";
import { onInterrupt } from "./interrupt.ts";
import { operationFrom, requestFrom, type SyncFlags } from "./operation.ts";

async function syncHere(
  session: Session,
  { metadata, spec }: Application,
  flags: SyncFlags,
  records?: object[],
): Promise<void> {
  const operation = operationFrom(spec, flags);
  noteSkippedHooks(operation);
  const startedAt = Date.now();
  const progress = flags.dryRun ? SILENT : await startProgress("comparing Git with the cluster");
  const interruption = new AbortController();
  const interrupt = (): void => {
    progress.tell("Terminating the sync and its hooks. Press Ctrl-C again to exit at once.");
    interruption.abort(new Termination("The sync was interrupted"));
  };
  let latest = (): SyncView => ({ attempt: 0, waves: [], message: "" });
  let release: (() => void) | undefined;
  try {
    const state = await session.sync(operation, {
      wait: flags.wait,
      timeoutMs: flags.timeout,
      deletionApproved: flags.confirm,
      signal: interruption.signal,
      onUnsaved: ({ message }) => progress.warn(message),
      onWarnings(warnings) {
        for (const { message } of warnings) progress.warn(message);
        // Until now nothing was written, so Ctrl-C could simply end the process.
        release = onInterrupt(interrupt);
      },
      onProgress(view, ended) {
        latest = view;
        if (!ended) progress.update(view);
      },
    });
    progress.close(latest());
    reportEnd({ application: metadata.name, state, view: latest(), elapsedMs: Date.now() - startedAt }, records);
  } finally {
    release?.();
    progress.close();
  }
}

function askController(names: readonly string[], flags: SyncFlags, records?: object[]): Promise<void> {
  if (flags.local !== undefined) {
    throw new TercetError("The controller cannot read a local directory. To sync one, give the Application with -f.");
  }
  return withSelected(names, flags, async (client, refs) => {
    for (const ref of refs) {
      const asked = await client.applications.sync(ref, requestFrom((await client.applications.get(ref)).spec, flags));
      if (!flags.async) await follow(client, ref, flags, asked, records);
      else if (records) records.push({ application: ref.name, phase: "Requested" });
      else process.stdout.write(`The sync of ${ref.name} is requested.\n`);
      // A later application may need this one.
      if (process.exitCode) return;
    }
  });
}

export async function sync(names: readonly string[], flags: SyncFlags): Promise<void> {
  const [name, another] = names;
  const several = another !== undefined || flags.selector !== undefined || flags.project !== undefined;
  if (flags.file !== undefined && (several || flags.async))
    throw new TercetError(
      "With -f, one application is synced here: leave out the names, --selector, --project and --async.",
    );
  // With a kubeconfig a dry run stays here, where it has the whole plan and leaves the last operation's state alone.
  const staysHere =
    flags.file !== undefined || (!several && (name === undefined || (flags.dryRun && !serverFor(flags))));
  const records: object[] | undefined = flags.output === "json" ? [] : undefined;
  try {
    await (staysHere
      ? withSession(name, flags, (session, application) => syncHere(session, application, flags, records))
      : askController(names, flags, records));
  } finally {
    // What has been synced is told even if a later application cannot start.
    if (records?.length) printedAsData(several ? records : records[0], "json");
  }
}
