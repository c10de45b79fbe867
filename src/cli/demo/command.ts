import type { Command } from "commander";

const EXAMPLES = `
Examples:
  tercet demo
  tercet demo --exit

It needs git, and installs etcd, Kubernetes' programs and kubectl into Tercet's cache unless they are on PATH.
It leaves your own kubeconfig and cluster alone.`;

export function defineDemo(program: Command): void {
  program
    .command("demo")
    .description("Take a one-minute tour on a local cluster, then try things yourself")
    .option("--exit", "end after the tour")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: { exit?: boolean }) => (await import("./run.ts")).demo(flags));
}
