import type { ApplicationRef, DeletedObject, DeletionView } from "../../api/index.ts";
import {
  type Application,
  describeFreeze,
  describeKey,
  freezeOf,
  printable,
  printableLines,
  readWait,
  TercetError,
} from "../../model/index.ts";
import { ask } from "../ask.ts";
import type { Client } from "../client/calls.ts";
import { withSelected, withClient } from "../client/client.ts";
import { isGone } from "../client/poll.ts";
import { refOf } from "../connect.ts";
import type { ServerFlags } from "../flags/server.ts";
import type { SelectionFlags } from "../flags/target.ts";
import { say } from "../output/terminal.ts";
import { refuseIfUndone } from "./undone.ts";
import { awaitDeletion } from "./wait.ts";

const LISTED = 30;
/** Deleting these loses data, so they are never among the ones left unlisted. */
const WEIGHTY = ["Namespace", "PersistentVolumeClaim", "PersistentVolume", "StatefulSet", "Application"];

const isWeighty = ({ kind }: DeletedObject): boolean => WEIGHTY.includes(kind);

type Consequences = Omit<DeletionView, "children" | "digest"> & Partial<Pick<DeletionView, "children">>;

function objectLines({ resources }: Consequences, action: DeletedObject["action"]): string[] {
  const all = resources
    .filter((each) => each.action === action)
    .sort((a, b) => Number(isWeighty(b)) - Number(isWeighty(a)));
  const shown = all.filter((each, index) => index < LISTED || isWeighty(each) || each.blocker);
  return [
    ...shown.map((each) => `${describeKey(each)}${each.blocker ? `: ${each.blocker.why}` : ""}`),
    ...(all.length > shown.length ? [`and ${all.length - shown.length} more`] : []),
  ];
}

const hookLine = (hook: DeletionView["hooks"][number]): string => `${hook.phase} hook ${describeKey(hook)}`;

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`  ${title}:`, ...lines.map((line) => `    ${line}`)] : [];

/** `head` is the subject of the first sentence. */
const deletionLines = (head: string, view: Consequences): string[] =>
  [
    view.resources.length + view.hooks.length + view.warnings.length > 0
      ? head
      : `${head} deletes no object: it has none.`,
    ...section("deletes", objectLines(view, "delete")),
    ...section("deletes once that is confirmed", objectLines(view, "confirm")),
    ...section("keeps", objectLines(view, "keep")),
    ...section("runs", view.hooks.map(hookLine)),
    ...view.warnings.map((warning) => `warning: ${warning}`),
    ...(view.children ?? []).flatMap((child) =>
      child.cascade
        ? deletionLines(`Deleting its child ${child.name}`, child)
        : `Its child ${child.name} leaves its objects in the cluster.`,
    ),
  ].map(printable);

export interface DeleteFlags extends SelectionFlags {
  readonly cascade?: boolean;
  readonly propagationPolicy: "foreground" | "background";
  readonly yes?: boolean;
  readonly force?: boolean;
  readonly wait?: boolean;
}

/** A broken source or cluster must not keep anyone from deleting an application. */
export async function consequences(client: Client, ref: ApplicationRef, cascade: boolean): Promise<string[]> {
  const { applications, address } = client;
  const { metadata } = await applications.get(ref);
  const freeze = freezeOf({ metadata });
  const frozen = freeze ? `, which is ${describeFreeze(freeze)},` : "";
  const head = printable(`Deleting the application ${metadata.name}${frozen} on ${address}`);
  if (!cascade) return [`${head} leaves its objects in the cluster, unmanaged, and runs no hook.`];
  try {
    return deletionLines(head, await applications.deletion(ref));
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    return [
      `${head} deletes its objects too. Which ones could not be found out:`,
      ...printableLines(error.message).map((line) => `  ${line}`),
    ];
  }
}

/** Another controller's finalizer may hold it. */
const exists = ({ applications }: Client, ref: ApplicationRef): Promise<boolean> =>
  applications.get(ref).then(
    () => true,
    (error: unknown) => !isGone(error),
  );

async function confirm(client: Client, refs: readonly ApplicationRef[], flags: DeleteFlags): Promise<void> {
  for (const ref of refs) say(await consequences(client, ref, flags.cascade ?? true));
  if (flags.yes) return;
  const answer = await ask("Delete? [y/N] ", "Nothing was deleted. There is no terminal to ask on: pass --yes.");
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new TercetError("Nothing was deleted.");
}

/** What the controller asks, in its own words. */
function questionOf({ metadata, operation, status }: Application): string | undefined {
  const type = metadata.deletionTimestamp ? "DeletionWarning" : "PruneConfirmationWarning";
  const message =
    operation && !metadata.deletionTimestamp
      ? status?.operationState?.message
      : status?.conditions?.find((each) => each.type === type)?.message;
  const wait = readWait(message);
  return wait?.kind === "confirmation" ? wait.question : undefined;
}

export function confirmDeletion(name: string, flags: ServerFlags): Promise<void> {
  const ref = refOf(name, flags);
  return withClient(flags, async ({ applications }) => {
    const question = questionOf(await applications.get(ref));
    if (!question) throw new TercetError(`${name} has no prune or deletion that waits to be confirmed.`);
    await applications.confirm(ref);
    say(printableLines(question));
    process.stdout.write(`application '${ref.name}': the deletions are confirmed\n`);
  });
}

export function remove(names: readonly string[], flags: DeleteFlags): Promise<void> {
  return withSelected(names, flags, async (client, refs) => {
    for (const ref of refs) await refuseIfUndone(client, ref, { delete: true }, flags);
    await confirm(client, refs, flags);
    const cascade = flags.cascade ?? true;
    const propagationPolicy = cascade ? flags.propagationPolicy : undefined;
    for (const ref of refs) await client.applications.delete(ref, { cascade, propagationPolicy });
    for (const ref of refs) {
      if (flags.wait) await awaitDeletion(client, ref);
      const isDeleted = flags.wait || !(await exists(client, ref));
      process.stdout.write(`application '${ref.name}' ${isDeleted ? "deleted" : "is being deleted"}\n`);
    }
  });
}
