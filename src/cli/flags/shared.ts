import { type Command, Option } from "commander";

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly allowExec?: boolean;
  /** Where Argo CD's settings and Applications lie. */
  readonly namespace: string;
}

export const DEFAULT_HOME = "argocd";

export const withClusterFlags = (command: Command): Command =>
  command
    .option("--kubeconfig <file>", "the kubeconfig to use (default: $KUBECONFIG, then ~/.kube/config)")
    .option("--context <name>", "the kubeconfig context to use")
    .option("--allow-exec", "run the login program that a cluster's Secret names, without asking")
    .option("-n, --namespace <name>", "where the settings and Applications lie", DEFAULT_HOME);

export const choiceFlag = (flags: string, description: string, choices: readonly string[], preset?: string): Option =>
  new Option(flags, description).choices(choices).default(preset);

export const outputFlag = (...formats: [string, ...string[]]): Option =>
  choiceFlag("-o, --output <format>", "the output format", formats, formats[0]);
