import { type LogQuery, RequestRefused, type Why } from "../../api/index.ts";
import { printable } from "../../model/index.ts";
import { withClient } from "../client/client.ts";
import { refOf } from "../connect.ts";
import type { OutputFlags, ServerFlags } from "../flags/server.ts";
import { applicationTable, applicationText, type Details, resourceTable, treeTable, whyText } from "./output.ts";
import { printedAsData } from "../output/data.ts";
import { note, styleFor } from "../output/terminal.ts";
import type { SelectionFlags } from "../flags/target.ts";

export interface ListFlags extends SelectionFlags {
  readonly repo?: string;
  readonly cluster?: string;
  readonly output: "wide" | "name" | "json" | "yaml";
}

export interface GetFlags extends ServerFlags, Details {
  readonly refresh?: boolean;
  readonly hardRefresh?: boolean;
  readonly output: "wide" | "tree" | "json" | "yaml";
}

export interface WhyFlags extends OutputFlags {
  readonly appset?: boolean;
}

export interface LogsFlags extends ServerFlags, Omit<LogQuery, "namespace"> {
  readonly tail?: number;
  readonly name?: string;
  readonly resourceNamespace?: string;
}

export async function list(flags: ListFlags): Promise<void> {
  const { selector, project: projects, repo, cluster, appNamespace, output } = flags;
  const [{ items }, paused] = await withClient(flags, ({ applications }) =>
    Promise.all([
      applications.list({ selector, projects, repo, appNamespace }),
      output === "wide" ? applications.paused({ appNamespace }) : undefined,
    ]),
  );
  const found = items.filter(
    ({ spec: { destination } }) => !cluster || [destination.name, destination.server].includes(cluster),
  );
  if (printedAsData(found, output)) return;
  if (output === "name")
    process.stdout.write(found.map(({ metadata }) => `${metadata.namespace}/${metadata.name}\n`).join(""));
  else if (found.length > 0) process.stdout.write(applicationTable(found, paused?.applications));
  else note('No applications. "tercet app create" makes one.');
}

export function get(name: string, flags: GetFlags): Promise<void> {
  const ref = refOf(name, flags);
  return withClient(flags, async ({ applications, resources: live }) => {
    const application = await applications.get(ref, {
      refresh: flags.hardRefresh ? "hard" : flags.refresh ? "normal" : undefined,
    });
    if (printedAsData(application, flags.output)) return;
    const { resources = [], sync, health } = application.status ?? {};
    const objects = flags.output === "tree" ? treeTable(resources, await live.tree(ref)) : resourceTable(resources);
    const { applications: paused } = await applications.paused(ref);
    const details = applicationText(application, styleFor(process.stdout), { ...flags, paused });
    process.stdout.write(resources.length > 0 ? `${details}\n${objects}` : details);
    if (sync?.status !== "Synced" || health?.status !== "Healthy") note(`\nFor the cause: tercet why ${name}`);
  });
}

export async function why(name: string, flags: WhyFlags): Promise<void> {
  const ref = refOf(name, flags);
  const answer = await withClient(flags, async ({ applications, sets }) => {
    const ofSet = (): Promise<Why> => sets.why({ name: ref.name, appsetNamespace: ref.appNamespace });
    if (flags.appset) return ofSet();
    // A server does not say that an Application is missing, but that it may not be seen.
    return applications.why(ref).catch((error: unknown) => {
      if (!(error instanceof RequestRefused) || !["missing", "denied"].includes(error.reason)) throw error;
      return ofSet().catch(() => Promise.reject(error));
    });
  });
  if (!printedAsData(answer, flags.output)) process.stdout.write(whyText(answer, styleFor(process.stdout)));
  process.exitCode = answer.state === "well" ? 0 : 1;
}

export function logs(name: string, flags: LogsFlags): Promise<void> {
  const { follow, container, group, kind, sinceSeconds, filter, previous } = flags;
  const renamed = { tailLines: flags.tail, resourceName: flags.name, namespace: flags.resourceNamespace };
  const query = { follow, container, group, kind, sinceSeconds, filter, previous, ...renamed };
  return withClient(flags, async ({ resources }) => {
    const ending = new AbortController();
    // A reader that has seen enough, such as `head`, ends a log that is being followed.
    process.stdout.once("error", () => ending.abort());
    const { colors } = styleFor(process.stdout);
    const entries = await resources.logs(refOf(name, flags), query, ending.signal);
    for await (const { content, podName = "", last } of entries) {
      if (last) break;
      process.stdout.write(
        process.stdout.isTTY ? `${colors.dim(printable(podName))} ${printable(content)}\n` : `${content}\n`,
      );
    }
    ending.abort();
  });
}
