import type { ApplicationRef } from "../../api/index.ts";
import { describeFreeze, freezeOf, messageOf, printable, TercetError } from "../../model/index.ts";
import type { Client } from "../client/calls.ts";
import { withSelected } from "../client/client.ts";
import type { SelectionFlags } from "../flags/target.ts";

export interface FreezeFlags extends SelectionFlags {
  readonly reason: string;
  readonly for?: string;
}

/** In an incident, one application that refuses must not keep the others from being frozen. */
function forEach(
  names: readonly string[],
  flags: SelectionFlags,
  change: (client: Client, ref: ApplicationRef) => Promise<string>,
): Promise<void> {
  return withSelected(names, flags, async (client, refs) => {
    const failures: string[] = [];
    for (const ref of refs) {
      try {
        process.stdout.write(`application '${ref.name}' ${await change(client, ref)}\n`);
      } catch (error) {
        if (!(error instanceof TercetError) || refs.length === 1) throw error;
        failures.push(printable(`${ref.name}: ${messageOf(error)}`));
      }
    }
    if (failures.length > 0)
      throw new TercetError(
        [`${failures.length} of ${refs.length} applications are unchanged.`, ...failures].join("\n"),
      );
  });
}

export const freeze = (names: readonly string[], flags: FreezeFlags): Promise<void> =>
  forEach(names, flags, async ({ applications }, ref) => {
    const frozen = freezeOf(await applications.freeze(ref, { reason: flags.reason, duration: flags.for }), 0);
    return `is ${frozen ? describeFreeze(frozen) : "frozen"}`;
  });

export const unfreeze = (names: readonly string[], flags: SelectionFlags): Promise<void> =>
  forEach(names, flags, async ({ applications }, ref) => {
    const wasFrozen = freezeOf(await applications.get(ref));
    await applications.unfreeze(ref);
    return wasFrozen ? "is unfrozen" : "was not frozen";
  });
