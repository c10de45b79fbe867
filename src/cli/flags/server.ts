import { type Command, Option } from "commander";
import { type ClusterFlags, withClusterFlags } from "./shared.ts";
import { filled } from "./values.ts";

/** Whether a command works through a Tercet server or with the kubeconfig, and how it gets there. */
export interface ServerFlags extends ClusterFlags {
  readonly server?: string;
  readonly authToken?: string;
  readonly insecure?: boolean;
  readonly plaintext?: boolean;
  readonly serverCrt?: string;
  readonly grpcWebRootPath?: string;
  readonly core?: boolean;
  readonly appNamespace?: string;
}

export interface OutputFlags extends ServerFlags {
  /** One of the formats that the command gave to `outputFlag`. */
  readonly output: string;
}

export const withTransportFlags = (command: Command): Command =>
  command
    .option("--auth-token <token>", "a token for the server (default: $ARGOCD_AUTH_TOKEN, then the saved one)")
    .option("--server-crt <file>", "the server's certificate, or its issuer's")
    .option("--insecure", "do not verify the server's certificate")
    .option("--plaintext", "speak plain HTTP to the server")
    // Scripts written for argocd pass these. REST needs no such choice, and an address may have a path.
    .addOption(new Option("--grpc-web").hideHelp())
    .addOption(new Option("--grpc-web-root-path <path>").hideHelp());

export const withServerFlags = (command: Command): Command =>
  withTransportFlags(
    withClusterFlags(command)
      .option("-N, --app-namespace <name>", "the Application's namespace, if it is not the home namespace")
      .option("--server <address>", 'a Tercet server (default: $ARGOCD_SERVER, then that of "tercet login")', filled)
      .option("--core", "use the kubeconfig, even when logged in to a server"),
  );
