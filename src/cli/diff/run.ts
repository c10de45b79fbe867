import { type DiffReport, stringifyJson } from "../../model/index.ts";
import { shellQuoted } from "../../platform/index.ts";
import { diffMarkdown, diffText, verdictOf } from "../../views/index.ts";
import { onServer, withSession } from "../connect.ts";
import { DEFAULT_HOME } from "../flags/shared.ts";
import type { TargetFlags } from "../flags/target.ts";
import { styleFor } from "../output/terminal.ts";
import { revisionChoice } from "../revisions.ts";

export interface DiffFlags extends TargetFlags {
  readonly explain?: boolean;
  readonly exitCode?: boolean;
  readonly diffExitCode?: number;
  readonly hardRefresh?: boolean;
  readonly output: "text" | "json" | "markdown";
}

/** The arguments that make `tercet sync` work on the same application, version and cluster. */
function sameTarget(name: string | undefined, flags: DiffFlags): string {
  const given = {
    "-f": flags.file,
    "--revision": flags.revision,
    "--revisions": flags.revisions,
    "--source-positions": flags.sourcePositions?.map(String),
    "--source-names": flags.sourceNames,
    "--local": flags.local,
    "--plugin": flags.plugin,
    "--kubeconfig": flags.kubeconfig,
    "--context": flags.context,
    "--server": flags.server,
    "-N": flags.appNamespace,
    "-n": flags.namespace === DEFAULT_HOME ? undefined : flags.namespace,
  };
  const words = Object.entries(given).flatMap(([flag, values = []]) =>
    [values].flat().flatMap((value) => [flag, value]),
  );
  return [...(name === undefined ? [] : [name]), ...words].map(shellQuoted).join(" ");
}

function format(report: DiffReport, name: string | undefined, flags: DiffFlags): string {
  if (flags.output === "json") return `${stringifyJson(report, 2)}\n`;
  const options = { explain: flags.explain, now: Date.now() };
  if (flags.output === "markdown") return diffMarkdown(report, options);
  // The controller cannot read a local directory or plugin, so no such command exists for a name.
  const target =
    name !== undefined && (flags.local ?? flags.plugin) !== undefined ? undefined : sameTarget(name, flags);
  return diffText(report, styleFor(process.stdout), { ...options, target });
}

async function reportOf(name: string | undefined, flags: DiffFlags): Promise<DiffReport> {
  const { explain, hardRefresh: hard } = flags;
  const ref = onServer(name, flags);
  if (!ref) return withSession(name, flags, (session) => session.diff({ explain, hard }));
  const { withClient } = await import("../client/client.ts");
  return withClient(flags, async ({ applications }) => {
    const choice = revisionChoice((await applications.get(ref)).spec, flags);
    return applications.diff(ref, { ...choice, explain, latest: true, noCache: hard });
  });
}

export async function diff(name: string | undefined, flags: DiffFlags): Promise<void> {
  const report = await reportOf(name, flags);
  process.stdout.write(format(report, name, flags));
  const differs = flags.exitCode === false ? 0 : (flags.diffExitCode ?? 1);
  process.exitCode = { Synced: 0, OutOfSync: differs, Unknown: 2 }[verdictOf(report)];
}
