import { type Command, Option } from "commander";
import { withTransportFlags } from "../flags/server.ts";
import { integerFlag } from "../flags/values.ts";
import type { LoginFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet login 127.0.0.1:8080 --username admin
  tercet login tercet.example.com --sso
  tercet login tercet.example.com --auth-token "$TOKEN"    An API token, or an ID token of the sign-on provider

From then on, commands that take an application's name go through that server, unless they have --core.`;

export function defineLogin(program: Command): void {
  withTransportFlags(program.command("login").argument("<server>"))
    .description("Log in to a Tercet server")
    .option("--username <name>", "the account")
    .option("--password <password>", "its password; asked for if it is not given")
    .option("--password-stdin", "read the password from standard input")
    .addOption(
      new Option("--sso", "sign on through the provider, in a browser").conflicts([
        "username",
        "password",
        "passwordStdin",
        "authToken",
      ]),
    )
    .option("--sso-port <port>", "the port on localhost to which the provider returns", integerFlag, 8085)
    .addOption(
      new Option("--sso-launch-browser <bool>", "with false, only print the address")
        .choices(["true", "false"])
        .default("true"),
    )
    .addHelpText("after", EXAMPLES)
    .action(async (address: string, flags: LoginFlags) => (await import("./run.ts")).login(address, flags));
  program
    .command("logout")
    .description("End the saved login, and go back to the kubeconfig")
    .action(async () => (await import("./run.ts")).logout());
}
