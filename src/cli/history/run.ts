import { TercetError } from "../../model/index.ts";
import { historyOf, historyText } from "../../views/index.ts";
import { withClient } from "../client/client.ts";
import { refOf } from "../connect.ts";
import type { OutputFlags, ServerFlags } from "../flags/server.ts";
import { printedAsData } from "../output/data.ts";
import { note, styleFor } from "../output/terminal.ts";
import { follow, type FollowFlags } from "../sync/follow.ts";

export interface RollbackFlags extends ServerFlags, FollowFlags {
  readonly prune?: boolean;
}

export async function history(name: string, flags: OutputFlags): Promise<void> {
  const entries = historyOf(await withClient(flags, ({ applications }) => applications.get(refOf(name, flags))));
  if (printedAsData(entries, flags.output)) return;
  if (flags.output === "id") process.stdout.write(entries.map(({ id }) => `${id}\n`).join(""));
  else if (entries.length > 0) process.stdout.write(historyText(entries, styleFor(process.stdout)));
  else note(`${name} has no history: no controller has synced it in full yet.`);
}

export function rollback(name: string, given: number | undefined, flags: RollbackFlags): Promise<void> {
  const ref = refOf(name, flags);
  return withClient(flags, async (client) => {
    const id = given ?? (await client.applications.get(ref)).status?.history?.at(-2)?.id;
    if (id === undefined) throw new TercetError(`${name} has no earlier sync to go back to.`);
    await follow(client, ref, flags, await client.applications.rollbackAndHold(ref, { id, prune: flags.prune }));
  });
}

export function terminate(name: string, flags: ServerFlags): Promise<void> {
  const ref = refOf(name, flags);
  return withClient(flags, async ({ applications }) => {
    const phase = (await applications.get(ref)).status?.operationState?.phase;
    await applications.terminate(ref);
    const outcome =
      phase === "Running" || phase === "Terminating" ? "is being terminated" : "had not started, and is withdrawn";
    process.stdout.write(`The sync of ${name} ${outcome}.\n`);
  });
}
