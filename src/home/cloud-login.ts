import { posix } from "node:path";
import { parseArgs } from "node:util";
import type { ExecPlugin } from "../cluster/index.ts";
import { TercetError } from "../model/index.ts";

const API_VERSION = "client.authentication.k8s.io/v1beta1";
/** The Microsoft Entra application that every AKS cluster takes tokens for. */
const AKS_SERVER_ID = "6dae42f8-4368-4678-94ff-3960e28e3630";

const given = (flags: Record<string, string | undefined>): string[] =>
  Object.entries(flags).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));

const program = (command: string, args: string[], what: string): ExecPlugin => ({
  apiVersion: API_VERSION,
  command,
  args,
  installHint: `Install ${what} where Tercet runs.`,
});

export function awsLogin(config: { clusterName?: string; roleARN?: string; profile?: string }): ExecPlugin {
  const { clusterName, roleARN, profile } = config;
  if (!clusterName) throw new TercetError("the AWS login names no cluster. Add its EKS name");
  const flags = given({ "cluster-name": clusterName, "role-arn": roleARN, profile, output: "json" });
  return program("aws", ["eks", "get-token", ...flags], "the AWS CLI");
}

function awsFlags(args: string[]): Parameters<typeof awsLogin>[0] {
  const text = { type: "string" } as const;
  try {
    const { values } = parseArgs({ args, options: { "cluster-name": text, "role-arn": text, profile: text } });
    return { clusterName: values["cluster-name"], roleARN: values["role-arn"], profile: values.profile };
  } catch {
    throw new TercetError("argocd-k8s-auth aws takes only --cluster-name, --role-arn and --profile. Remove the rest");
  }
}

function azureLogin(env: Readonly<Record<string, string | undefined>>): ExecPlugin {
  const flags = given({
    login: env.AAD_LOGIN_METHOD || "workloadidentity",
    "server-id": env.AAD_SERVER_APPLICATION_ID || AKS_SERVER_ID,
    environment: env.AAD_ENVIRONMENT_NAME,
  });
  return program("kubelogin", ["get-token", ...flags], "Azure's kubelogin");
}

function cloudLogin({ args: [cloud, ...args] = [], env }: ExecPlugin): ExecPlugin {
  if (cloud === "aws") return awsLogin(awsFlags(args));
  if (cloud === "azure") return azureLogin({ ...process.env, ...env });
  if (cloud !== "gcp")
    throw new TercetError("the first argument of argocd-k8s-auth is no cloud. Use aws, gcp or azure");
  return program("gke-gcloud-auth-plugin", ["--use_application_default_credentials"], "gke-gcloud-auth-plugin");
}

/** Argo CD ships `argocd-k8s-auth` and Tercet does not, so the cloud's own program runs in its place. */
export const withCloudProgram = (plugin: ExecPlugin): ExecPlugin =>
  posix.basename(plugin.command) === "argocd-k8s-auth" ? { ...cloudLogin(plugin), env: plugin.env } : plugin;
