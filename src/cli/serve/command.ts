import { type Command, InvalidArgumentError, Option } from "commander";
import { choiceFlag, withClusterFlags } from "../flags/shared.ts";
import { durationFlag } from "../flags/values.ts";
import type { ServeFlags } from "./flags.ts";

function addressFlag(text: string): ServeFlags["listen"] {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new InvalidArgumentError("Write HOST:PORT, such as 127.0.0.1:8080.");
  return { host: bracketed ?? (plain || "0.0.0.0"), port: Number(port) };
}

function periodFlag(text: string): number {
  const ms = durationFlag(text);
  if (ms < 1000) throw new InvalidArgumentError("The shortest is 1s.");
  return ms;
}

/** A flag whose default the help shows as it would be typed. */
const presetFlag = (flags: string, description: string, parse: (text: string) => unknown, preset: string): Option =>
  new Option(flags, description).argParser(parse).default(parse(preset), preset);

const listFlag = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(",").filter(Boolean)];

const EXAMPLES = `
Examples:
  tercet install --crds-only && tercet serve
  tercet serve --interval 30s --listen 127.0.0.1:9000
  tercet serve --read-only

It answers /healthz, /readyz and Git webhooks at /api/webhook.
Several of them share the applications of a namespace through Leases.
Unless it is read-only, it exits with 2 when Argo CD's controller runs in that namespace, or another
controller writes an Application's status. Only with --read-only does a login program need --allow-exec.
SIGTERM or Ctrl-C stops it; the next start resumes any sync that was running.`;

export function defineServe(program: Command): void {
  withClusterFlags(program.command("serve"))
    .description(
      "Run the controller, the API and the web UI: keep every Application in the cluster compared and synced",
    )
    .addOption(presetFlag("--listen <host:port>", "the address to serve on", addressFlag, "127.0.0.1:8080"))
    .option(
      "--metrics-listen <host:port>",
      "the address of /metrics (default: port 8082 of --listen's host; on loopback, --listen itself)",
      addressFlag,
    )
    .addOption(presetFlag("--interval <duration>", "the longest time between two polls of Git", periodFlag, "180s"))
    .addOption(
      presetFlag(
        "--lease-duration <duration>",
        "how long a replica may be silent before the others take over",
        periodFlag,
        "30s",
      ),
    )
    .option("--read-only", "compare and explain, but write nothing to any cluster: safe beside a running Argo CD")
    .addOption(
      new Option(
        "--standby",
        "be read-only while Argo CD's controller runs, and take over once it has stopped",
      ).conflicts("readOnly"),
    )
    .option("--insecure", "serve plain HTTP also off loopback, behind a proxy that does TLS")
    .option("--allow-local-repos", "accept file:// repositories, which lets an Application read this machine's")
    .option("--metrics-application-labels <keys>", "report these labels in argocd_app_labels", listFlag)
    .option("--metrics-application-conditions <types>", "report these conditions in argocd_app_condition", listFlag)
    .addOption(
      choiceFlag("--log-level <level>", "the least that is logged", ["debug", "info", "warn", "error"], "info"),
    )
    .addOption(choiceFlag("--log-format <format>", "default: text on a terminal, else json", ["text", "json"]))
    .addHelpText("after", EXAMPLES)
    .action(async (flags: ServeFlags) => (await import("./run.ts")).serve(flags));
}
