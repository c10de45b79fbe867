import { isatty } from "node:tty";
import { formatDuration, messageOf, stringAt, stringifyJson, TercetError, tryParseJson } from "../../model/index.ts";
import { runAttended, runProgram } from "../../platform/index.ts";
import type { Connection, ExecPlugin } from "../connection.ts";

export interface ExecCredential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly expiresAt: number;
}

const STDERR_SHOWN = 1000;
/** For a person to open a browser and log in. */
const LOGIN_MS = 10 * 60_000;

/** Runs a credential plugin. Its standard output is never quoted. */
export async function runExecPlugin(
  plugin: ExecPlugin,
  connection: Connection,
  limits: { timeoutMs: number; signal: AbortSignal },
): Promise<ExecCredential> {
  const fail = (problem: string): never => {
    throw new TercetError(`The credential plugin ${plugin.command} ${problem}`.trim());
  };
  await plugin.approve?.();
  const { command, args = [], interactiveMode: mode } = plugin;
  const interactive = mode !== undefined && mode !== "Never" && isatty(0);
  if (mode === "Always" && !interactive)
    fail("needs a terminal (interactiveMode: Always), and standard input is none.");
  const timeoutMs = interactive || (mode && isatty(2)) ? LOGIN_MS : limits.timeoutMs;
  const env = { ...process.env, ...plugin.env, KUBERNETES_EXEC_INFO: execInfo(plugin, connection, interactive) };
  const options = { env, timeoutMs, signal: limits.signal };
  const running = mode ? runAttended(command, args, { ...options, interactive }) : runProgram(command, args, options);
  const result = await running.catch((error: unknown) => fail(`cannot be started: ${messageOf(error)}`));
  const stderr = result.stderr.trim().slice(-STDERR_SHOWN);
  if (result.ended === "not-found")
    return fail(`is not installed. ${plugin.installHint ?? "Install it, or add it to PATH."}`);
  if (result.ended === "timeout") return fail(`did not finish in ${formatDuration(timeoutMs)}. ${stderr}`);
  if (result.ended !== "exit") return fail(`was stopped (${result.ended}).`);
  if (result.code !== 0) return fail(`failed with exit code ${result.code}. ${stderr}`);
  return credentialOf(result.stdout.toString(), plugin.apiVersion, fail);
}

function execInfo(plugin: ExecPlugin, connection: Connection, interactive: boolean): string {
  const cluster = {
    server: connection.server,
    "tls-server-name": connection.tlsServerName,
    "insecure-skip-tls-verify": connection.insecure || undefined,
    "certificate-authority-data": connection.ca && Buffer.from(connection.ca).toString("base64"),
    "proxy-url": connection.proxyUrl,
    "disable-compression": connection.disableCompression || undefined,
    config: plugin.clusterConfig ?? null,
  };
  const spec = { cluster: plugin.provideClusterInfo ? cluster : undefined, interactive };
  return stringifyJson({ kind: "ExecCredential", apiVersion: plugin.apiVersion, spec });
}

function credentialOf(output: string, apiVersion: string, fail: (problem: string) => never): ExecCredential {
  const printed = tryParseJson(output);
  if (printed === undefined) fail("did not print JSON.");
  if (stringAt(printed, "kind") !== "ExecCredential" || stringAt(printed, "apiVersion") !== apiVersion) {
    fail(`did not print an ExecCredential of ${apiVersion}. Check exec.apiVersion.`);
  }
  const [token, cert, key, expiry] = ["token", "clientCertificateData", "clientKeyData", "expirationTimestamp"].map(
    (name) => stringAt(printed, "status", name) || undefined,
  );
  if (!cert !== !key) fail("printed only one of a certificate and its key.");
  if (!token && !cert) fail("printed neither a token nor a certificate.");
  const expiresAt = expiry ? Date.parse(expiry) : Number.POSITIVE_INFINITY;
  if (Number.isNaN(expiresAt)) fail("printed an expirationTimestamp that is not a time.");
  return { token, cert, key, expiresAt };
}
