import { describeKey, type ObjectKey, printable, type SavedObject } from "../../model/index.ts";
import { activityText } from "../../views/index.ts";
import { withClient } from "../client/client.ts";
import { refOf } from "../connect.ts";
import type { OutputFlags } from "../flags/server.ts";
import { printableTable, printedAsData } from "../output/data.ts";
import { note, styleFor } from "../output/terminal.ts";

export interface RestoreFlags extends OutputFlags {
  readonly resource?: readonly ObjectKey[];
  readonly list?: boolean;
}

export async function activity(name: string, flags: OutputFlags): Promise<void> {
  const { items } = await withClient(flags, ({ applications }) => applications.activity(refOf(name, flags)));
  if (printedAsData(items, flags.output)) return;
  if (items.length > 0) process.stdout.write(activityText(items, styleFor(process.stdout)));
  else note(`${name} has no activity yet.`);
}

const CAUSES = { prune: "a prune", cascade: "the deletion", namespace: "its Namespace" };

const rowOf = ({ group, kind, namespace, name, ...saved }: SavedObject): string[] => [
  `${group}:${kind}:${namespace && `${namespace}/`}${name}`,
  CAUSES[saved.cause],
  saved.savedAt,
  saved.expiresAt,
  saved.exists ? "exists" : saved.onlyByName ? "only with --resource" : "",
];

async function list(name: string, flags: RestoreFlags): Promise<void> {
  const { items, warnings } = await withClient(flags, ({ applications }) => applications.saved(refOf(name, flags)));
  for (const warning of warnings) note(printable(warning));
  if (printedAsData(items, flags.output)) return;
  if (items.length === 0) note(`No copy is saved of anything that ${name} has deleted.`);
  else
    process.stdout.write(
      printableTable([["RESOURCE", "TAKEN BY", "SAVED", "KEPT UNTIL", "NOTE"], ...items.map(rowOf)]),
    );
}

const OUTCOMES = { restored: "restored", exists: "exists, left as it is", skipped: "skipped", failed: "failed" };

export async function restore(name: string, flags: RestoreFlags): Promise<void> {
  if (flags.list) return list(name, flags);
  const { items, warnings } = await withClient(flags, ({ applications }) =>
    applications.restore(refOf(name, flags), { resources: flags.resource }),
  );
  for (const warning of warnings) note(printable(warning));
  if (items.some(({ outcome }) => outcome === "failed")) process.exitCode = 1;
  if (printedAsData(items, flags.output)) return;
  for (const { outcome, message, ...key } of items)
    process.stdout.write(`${printable(`${describeKey(key)}: ${OUTCOMES[outcome]}${message ? `. ${message}` : ""}`)}\n`);
  if (items.some(({ outcome }) => outcome === "restored"))
    note("What is restored is untracked. Put it back into Git for the application to take it again.");
}
