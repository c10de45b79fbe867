import type { SetMember, SetRef, SetView } from "../../api/index.ts";
import { printable, TercetError } from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { counted } from "../../views/index.ts";
import { consequences } from "../app/delete.ts";
import { whyText } from "../app/output.ts";
import { setsInFiles } from "../application-file.ts";
import { ask } from "../ask.ts";
import type { Client } from "../client/calls.ts";
import { withClient } from "../client/client.ts";
import type { OutputFlags, ServerFlags } from "../flags/server.ts";
import type { SelectionFlags } from "../flags/target.ts";
import { printableTable, printedAsData, type Row } from "../output/data.ts";
import { note, say, styleFor } from "../output/terminal.ts";

export interface ListFlags extends SelectionFlags, OutputFlags {}

export interface CreateFlags extends ServerFlags {
  readonly file?: readonly string[];
  readonly upsert?: boolean;
  readonly dryRun?: boolean;
}

export interface DeleteFlags extends ServerFlags {
  readonly yes?: boolean;
}

/** `NAME`, or `NAMESPACE/NAME` for a set outside the home namespace. */
export function setRefOf(text: string, { appNamespace }: ServerFlags): SetRef {
  const [, namespace = appNamespace, name] = /^(?:([a-z\d-]+)\/)?([a-z\d][a-z\d.-]*)$/.exec(text) ?? [];
  if (name === undefined) throw new TercetError(`"${text}" is not the name of an ApplicationSet.`);
  return { name, appsetNamespace: namespace };
}

export function list(flags: ListFlags): Promise<void> {
  const { selector, project: projects, appNamespace: appsetNamespace, output } = flags;
  const filter = { selector, projects, appsetNamespace };
  return withClient(flags, async ({ sets }) => {
    if (output === "json" || output === "yaml") return void printedAsData((await sets.list(filter)).items, output);
    const rows = (await sets.summaries(filter)).items.map((each) => [
      `${each.namespace}/${each.name}`,
      each.project,
      each.generators.join(","),
      String(each.applicationCount),
      each.why,
    ]);
    if (output === "name") process.stdout.write(rows.map(([name]) => `${name}\n`).join(""));
    else if (rows.length === 0) note('No ApplicationSets. "tercet appset create" makes one.');
    else process.stdout.write(printableTable([["NAME", "PROJECT", "GENERATORS", "APPLICATIONS", "STATE"], ...rows]));
  });
}

function memberTable({ applications, steps }: SetView): string {
  const turnOf = ({ rollout }: SetMember): string =>
    rollout && rollout.step > 0 ? `${rollout.step}: ${rollout.status}` : "none";
  const rowOf = (each: SetMember): Row => [
    each.name,
    each.sync,
    each.health,
    ...(steps.length > 0 ? [turnOf(each)] : []),
    each.dropped ? "no longer generated" : each.origins.map(({ item }) => item).join(", "),
  ];
  const head = ["APPLICATION", "SYNC", "HEALTH", ...(steps.length > 0 ? ["STEP"] : []), "FROM"];
  return applications.length > 0 ? printableTable([head, ...applications.map(rowOf)]) : "";
}

export function get(name: string, flags: OutputFlags): Promise<void> {
  const ref = setRefOf(name, flags);
  return withClient(flags, async ({ sets }) => {
    if (flags.output !== "wide") return void printedAsData(await sets.get(ref), flags.output);
    const view = await sets.view(ref);
    const details = printableTable([
      ["Name:", `${view.namespace}/${view.name}`],
      ["Project:", view.project],
      ["Generators:", view.generators.join(", ")],
      ...view.steps.map(({ selector, maxUpdate }, index) => [
        `Step ${index + 1}:`,
        `${selector || "all"}${maxUpdate === undefined ? "" : `, ${maxUpdate} at a time`}`,
      ]),
    ]);
    const parts = [details, memberTable(view), whyText(view.explanation, styleFor(process.stdout))];
    process.stdout.write(parts.filter(Boolean).join("\n"));
    if (view.generationError) note(`Where its Applications come from is not known: ${view.generationError}`);
  });
}

export async function create(files: readonly string[], flags: CreateFlags): Promise<void> {
  const { upsert, dryRun, appNamespace, file = [] } = flags;
  if (files.length + file.length === 0) throw new TercetError("Give the set's manifest with -f FILE.");
  const given = await setsInFiles([...files, ...file]);
  await withClient(flags, async ({ sets }) => {
    for (const { metadata, ...rest } of given) {
      const set = { ...rest, metadata: { ...metadata, namespace: metadata.namespace ?? appNamespace } };
      const { status } = await sets.create(set, { upsert, dryRun });
      const names = status?.resources?.map(({ name = "" }) => name) ?? [];
      const outcome = dryRun ? `would generate ${names.join(", ") || "nothing"}` : "is stored";
      process.stdout.write(`${printable(`applicationset '${metadata.name}' ${outcome}`)}\n`);
    }
  });
}

/** Each costs a comparison. The others are named. */
const MOST_DETAILED = 10;

async function whatGoes(client: Client, view: SetView): Promise<string[]> {
  const { name, namespace, applications, deletesApplications } = view;
  const head = `Deleting the ApplicationSet ${name} on ${client.address}`;
  const all = counted(applications.length, "Application");
  if (applications.length === 0) return [printable(`${head} deletes no Application that you may see.`)];
  if (!deletesApplications) return [printable(`${head} leaves its ${all}: its policy forbids deleting them.`)];
  const names = (cascades: boolean): string[] =>
    applications.flatMap((each) => (each.cascades === cascades ? each.name : []));
  const lines = [
    `${head} deletes its ${all}.`,
    ...(names(true).length > 0 ? [`  With their objects: ${names(true).join(", ")}`] : []),
    ...(names(false).length > 0 ? [`  Leaving their objects, unmanaged: ${names(false).join(", ")}`] : []),
  ].map(printable);
  for (const each of names(true).slice(0, MOST_DETAILED))
    lines.push(...(await consequences(client, { name: each, appNamespace: namespace }, true)));
  const others = names(true).slice(MOST_DETAILED);
  return others.length > 0 ? [...lines, `The objects of ${someOf(others)} go too, and are not listed.`] : lines;
}

export function remove(names: readonly string[], flags: DeleteFlags): Promise<void> {
  const refs = names.map((name) => setRefOf(name, flags));
  return withClient(flags, async (client) => {
    for (const ref of refs) say(await whatGoes(client, await client.sets.view(ref)));
    const otherwise = "Nothing was deleted. There is no terminal to ask on: pass --yes.";
    if (!flags.yes && !/^y(?:es)?$/i.test((await ask("Delete? [y/N] ", otherwise)).trim()))
      throw new TercetError("Nothing was deleted.");
    for (const ref of refs) {
      await client.sets.delete(ref);
      process.stdout.write(`applicationset '${ref.name}' is being deleted\n`);
    }
  });
}

export function confirm(name: string, flags: ServerFlags): Promise<void> {
  const ref = setRefOf(name, flags);
  return withClient(flags, async ({ sets }) => {
    const { heldDeletion: held } = await sets.view(ref);
    if (!held) throw new TercetError(`${name} has no deletion that waits to be confirmed.`);
    await sets.confirm(ref, { question: held.question });
    say([printable(held.applications.length > 0 ? `These go: ${held.applications.join(", ")}` : held.question)]);
    process.stdout.write(`applicationset '${ref.name}': the deletion is confirmed\n`);
  });
}
