import { trialText } from "../../views/index.ts";
import { withClient } from "../client/client.ts";
import { refOf } from "../connect.ts";
import type { OutputFlags } from "../flags/server.ts";
import { printedAsData } from "../output/data.ts";

export interface TrialFlags extends OutputFlags {
  readonly trigger: string;
  readonly send?: boolean;
}

export async function test(name: string, flags: TrialFlags): Promise<void> {
  const { trigger, send } = flags;
  const trial = await withClient(flags, ({ notifications }) =>
    notifications.test(refOf(name, flags), { trigger, send }),
  );
  if (!printedAsData(trial, flags.output)) process.stdout.write(trialText(trial));
  if (trial.items.some(({ error }) => error) || (send && !trial.items.some(({ sent }) => sent))) process.exitCode = 1;
}
