import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve, sep } from "node:path";
import { isObject, type Json, numberAt, objectsAt, own, parseYaml, stringAt, TercetError } from "../../model/index.ts";
import type { Connection, ExecPlugin, Impersonation } from "../connection.ts";
import { codeOf, NoClusterError } from "../errors.ts";

interface ConfigFile {
  readonly path: string;
  readonly content: Json;
}

/** A named cluster, user or context. */
interface Entry {
  readonly fields: Json | undefined;
  text(key: string): string | undefined;
  /** Resolves a path against the file that holds the entry. */
  locate(path: string | undefined): string | undefined;
  fail(problem: string): never;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const EXEC_VERSIONS = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];
const INTERACTIVE_MODES = ["Never", "IfAvailable", "Always"] as const;

/** The connection that kubectl would use, or else the pod's service account. */
export async function loadKubeconfig(
  choice: { kubeconfig?: string; context?: string } = {},
  accountDir = SERVICE_ACCOUNT,
): Promise<Connection> {
  const listed = process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  const paths = choice.kubeconfig ? [choice.kubeconfig] : listed.split(delimiter).filter(Boolean);
  const files = (await Promise.all(paths.map((path) => readConfig(path, !!choice.kubeconfig)))).flat();
  const name = choice.context || files.map(({ content }) => stringAt(content, "current-context")).find(Boolean);
  if (!name) return inCluster(accountDir, paths);
  const context = entryOf(files, "context", name);
  const cluster = entryOf(files, "cluster", context.text("cluster") ?? context.fail("names no cluster."));
  const userName = context.text("user");
  const user = userName ? entryOf(files, "user", userName) : undefined;
  const route = await routeOf(cluster);
  return {
    ...route,
    // Like kubectl, send no credentials over plain HTTP.
    ...(user && /^https:/i.test(route.server) && credentialsOf(user, cluster)),
    impersonate: user && impersonationOf(user),
    namespace: context.text("namespace"),
  };
}

async function readConfig(path: string, required: boolean): Promise<ConfigFile[]> {
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    if (!required && codeOf(error) === "ENOENT") return undefined;
    throw new TercetError(`Cannot read the kubeconfig ${path}: ${codeOf(error)}.`);
  });
  if (text === undefined) return [];
  let line: number | undefined;
  try {
    const content = parseYaml(text, path);
    if (content === null || isObject(content)) return [{ path, content }];
  } catch (error) {
    // The parser's message may quote a credential.
    line = numberAt(error, "line");
  }
  throw new TercetError(`${path}${line ? `:${line}` : ""}: not a valid kubeconfig. Check its YAML.`);
}

/** The first file that has the name gives the whole entry. */
function entryOf(files: readonly ConfigFile[], kind: "context" | "cluster" | "user", name: string): Entry {
  for (const { path, content } of files) {
    const found = objectsAt(content, `${kind}s`).find((entry) => entry.name === name);
    if (!found) continue;
    return {
      fields: found[kind],
      text: (key) => stringAt(found, kind, key) || undefined,
      locate: (relative) => relative && resolve(dirname(path), relative),
      fail: (problem) => {
        throw new TercetError(`${path}: the ${kind} "${name}" ${problem}`);
      },
    };
  }
  const known = files.flatMap(({ content }) =>
    objectsAt(content, `${kind}s`).flatMap((e) => stringAt(e, "name") ?? []),
  );
  throw new TercetError(`The kubeconfig has no ${kind} "${name}". It has: ${known.join(", ") || "none"}.`);
}

/** A certificate or key, which is given inline or as a file. */
function pemOf(entry: Entry, key: string): { text?: string; file?: string } {
  const [data, file] = [entry.text(`${key}-data`), entry.locate(entry.text(key))];
  if (data && file) entry.fail(`has both ${key} and ${key}-data. Keep one.`);
  return { text: data && Buffer.from(data, "base64").toString(), file };
}

async function routeOf(cluster: Entry): Promise<Connection> {
  const server = cluster.text("server") ?? cluster.fail("has no server.");
  const { text, file } = pemOf(cluster, "certificate-authority");
  const unreadable = (error: unknown): never => cluster.fail(`names ${file}, which cannot be read: ${codeOf(error)}.`);
  const ca = file ? await readFile(file, "utf8").catch(unreadable) : text;
  const insecure = own(cluster.fields, "insecure-skip-tls-verify") === true;
  if (ca && insecure) cluster.fail("has both a certificate authority and insecure-skip-tls-verify. Keep one.");
  return {
    server: server.includes("://") ? server : `${ca || insecure ? "https" : "http"}://${server}`,
    ca,
    insecure,
    tlsServerName: cluster.text("tls-server-name"),
    proxyUrl: cluster.text("proxy-url"),
    disableCompression: own(cluster.fields, "disable-compression") === true,
  };
}

function credentialsOf(user: Entry, cluster: Entry): Partial<Connection> {
  const provider = stringAt(user.fields, "auth-provider", "name");
  if (provider) user.fail(`uses the auth-provider "${provider}", which is not supported. Use an exec plugin.`);
  const [cert, key] = [pemOf(user, "client-certificate"), pemOf(user, "client-key")];
  if ((cert.text || cert.file) && !(key.text || key.file)) user.fail("has a client certificate but no client-key.");
  if (user.text("token") && user.text("username")) user.fail("has both a token and a username. Keep one.");
  return {
    token: user.text("token"),
    tokenFile: user.locate(user.text("tokenFile")),
    username: user.text("username"),
    password: user.text("password"),
    cert: cert.text,
    certFile: cert.file,
    key: key.text,
    keyFile: key.file,
    exec: execOf(user, cluster),
  };
}

const texts = (value: Json | undefined): string[] =>
  Array.isArray(value) ? value.map((item) => (typeof item === "object" ? "" : String(item))) : [];

function execOf(user: Entry, cluster: Entry): ExecPlugin | undefined {
  const exec = own(user.fields, "exec");
  if (!isObject(exec)) return undefined;
  const command = stringAt(exec, "command") || user.fail("has no exec.command.");
  const apiVersion = stringAt(exec, "apiVersion") ?? "";
  if (!EXEC_VERSIONS.includes(apiVersion)) user.fail(`needs exec.apiVersion ${EXEC_VERSIONS.join(" or ")}.`);
  const interactiveMode =
    INTERACTIVE_MODES.find((mode) => mode === (exec.interactiveMode || "IfAvailable")) ??
    user.fail(`needs exec.interactiveMode ${INTERACTIVE_MODES.join(" or ")}.`);
  const variables = objectsAt(exec, "env").map((item) => [stringAt(item, "name") ?? "", stringAt(item, "value") ?? ""]);
  const settings = objectsAt(cluster.fields, "extensions").find((e) => e.name === "client.authentication.k8s.io/exec");
  return {
    apiVersion,
    command: (command.includes(sep) && user.locate(command)) || command,
    args: texts(exec.args),
    env: Object.fromEntries(variables),
    interactiveMode,
    installHint: stringAt(exec, "installHint"),
    provideClusterInfo: exec.provideClusterInfo === true,
    clusterConfig: settings?.extension,
  };
}

function impersonationOf(entry: Entry): Impersonation | undefined {
  const [user, uid, groups] = [entry.text("as"), entry.text("as-uid"), texts(own(entry.fields, "as-groups"))];
  const given = own(entry.fields, "as-user-extra");
  const extra = Object.entries(isObject(given) ? given : {}).map(([key, values]) => [key, texts(values)]);
  if (user) return { user, uid, groups, extra: Object.fromEntries(extra) };
  if (uid || groups.length > 0 || extra.length > 0) entry.fail('impersonates without naming a user in "as".');
  return undefined;
}

async function inCluster(accountDir: string, searched: readonly string[]): Promise<Connection> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const read = (name: string): Promise<string | undefined> =>
    readFile(join(accountDir, name), "utf8").catch(() => undefined);
  if (!host || !port || !(await read("token"))) {
    throw new NoClusterError(
      `No cluster is chosen: there is no current context in ${searched.join(", ")}. Pass --kubeconfig or --context, or set KUBECONFIG.`,
    );
  }
  return {
    server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
    ca: await read("ca.crt"),
    tokenFile: join(accountDir, "token"),
    namespace: (await read("namespace"))?.trim(),
  };
}
