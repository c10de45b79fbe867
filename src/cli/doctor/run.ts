import type { DoctorProgress, DoctorReport } from "../../api/index.ts";
import { shellQuoted } from "../../platform/index.ts";
import { counted, doctorText } from "../../views/index.ts";
import { reportOf } from "../../explain/index.ts";
import { withClient } from "../client/client.ts";
import { refOf } from "../connect.ts";
import { DEFAULT_HOME } from "../flags/shared.ts";
import { printedAsData } from "../output/data.ts";
import { isTerminal, note, styleFor } from "../output/terminal.ts";
import type { SelectionFlags } from "../flags/target.ts";

export interface DoctorFlags extends SelectionFlags {
  readonly all?: boolean;
  readonly strict?: boolean;
  readonly dryRun: boolean;
  readonly output: "text" | "json" | "yaml";
}

const CLEAR_LINE = "\r\x1b[2K";
const LOGGED_EVERY = 100;

/** One line that is redrawn on a terminal, and a line now and then in a log. */
function showProgress({ checked, total }: DoctorProgress): void {
  const line = `Checked ${checked} of ${total} applications…`;
  if (isTerminal(process.stderr)) process.stderr.write(CLEAR_LINE + line);
  else if (checked % LOGGED_EVERY === 0) note(checked === 0 ? `Checking ${counted(total, "application")}…` : line);
}

function sameInstallation({ kubeconfig, context, namespace }: DoctorFlags): string {
  const home = namespace === DEFAULT_HOME ? undefined : namespace;
  return Object.entries({ "--kubeconfig": kubeconfig, "--context": context, "-n": home })
    .flatMap(([flag, value]) => (value ? `${flag} ${shellQuoted(value)}` : []))
    .join(" ");
}

function exitCodeOf({ verdict, counts }: DoctorReport, strict = false): number {
  if (verdict === "Unknown") return 2;
  return verdict === "Unsafe" || (strict && counts.problem > 0) ? 1 : 0;
}

export async function doctor(given: readonly string[], flags: DoctorFlags): Promise<void> {
  const { selector, project: projects, dryRun } = flags;
  const names = given
    .map((each) => refOf(each, flags))
    .map(({ name, appNamespace }) => (appNamespace ? `${appNamespace}/${name}` : name));
  const report = await withClient(flags, async (client) =>
    reportOf(await client.doctor({ names, selector, projects, dryRun }, new AbortController().signal), showProgress),
  ).finally(() => isTerminal(process.stderr) && process.stderr.write(CLEAR_LINE));
  const options = { all: flags.all, target: sameInstallation(flags) };
  if (!printedAsData(report, flags.output)) process.stdout.write(doctorText(report, styleFor(process.stdout), options));
  process.exitCode = exitCodeOf(report, flags.strict);
}
