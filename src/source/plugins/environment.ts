import type { ApplicationSource } from "../../model/index.ts";
import { authorizationOf, parseGitUrl, type RepositoryAccess } from "../fetch/access/index.ts";

export type Variable = readonly [name: string, value: string];
type PluginOptions = NonNullable<ApplicationSource["plugin"]>;

const asName = (text: string): string => text.toUpperCase().replace(/[^A-Z\d_]/gu, "_");

/** The variables that `source.plugin` gives. The prefixes keep an Application from setting one such as PATH. */
export function pluginVariables({ env = [], parameters }: PluginOptions, expand: (text: string) => string): Variable[] {
  const given = parameters?.map(({ name = "", string, array, map }) => ({ array, map, name, string }));
  const singly = (given ?? []).flatMap(({ name, string, array = [], map = {} }): Variable[] => {
    const base = `PARAM_${asName(name)}`;
    return [
      ...(string === undefined ? [] : [[base, string] as const]),
      ...Object.entries(map).map(([key, value]): Variable => [`${base}_${asName(key)}`, value]),
      ...array.map((value, index): Variable => [`${base}_${index}`, value]),
    ];
  });
  return [
    ...env.map(({ name, value }): Variable => [`ARGOCD_ENV_${name}`, expand(value)]),
    ["ARGOCD_APP_PARAMETERS", JSON.stringify(given ?? null)],
    ...singly,
  ];
}

const HELPER = `!f() { test "$1" = get && printf 'username=%s\\npassword=%s\\n' "$TERCET_GIT_USERNAME" "$TERCET_GIT_PASSWORD"; }; f`;

/** ssh reads a key only from a file, and a sidecar shares no private folder with Tercet. Git runs this with a shell. */
const sshCommand = (insecure: boolean): string =>
  [
    `f() { d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT; umask 077`,
    `printf '%s\\n' "$TERCET_SSH_KEY" >"$d/key"; printf '%s\\n' "$TERCET_SSH_KNOWN_HOSTS" >"$d/hosts"`,
    `ssh -i "$d/key" -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile="$d/hosts" -o StrictHostKeyChecking=${insecure ? "no" : "yes"} "$@"; }; f`,
  ].join("; ");

/** The variables with which a plugin's git logs in to a repository's server. A password goes to no other. */
export function gitVariables(url: string, access: RepositoryAccess): Variable[] {
  const { username, password, sshPrivateKey, knownHosts = "", insecure } = access;
  const location = parseGitUrl(url);
  if (location.transport === "ssh" && sshPrivateKey) {
    return [
      ["GIT_SSH_COMMAND", sshCommand(insecure)],
      ["GIT_SSH_VARIANT", "ssh"],
      ["TERCET_SSH_KEY", sshPrivateKey.replaceAll("\r", "").trim()],
      ["TERCET_SSH_KNOWN_HOSTS", knownHosts],
    ];
  }
  const authorization = authorizationOf(access);
  if (!location.transport.startsWith("http") || !authorization) return [];
  const { origin } = new URL(location.url);
  // Git carries a header to wherever a redirect leads, and asks a helper again.
  const login = authorization.startsWith("Bearer ")
    ? {
        [`http.${origin}/.extraHeader`]: `Authorization: ${authorization}`,
        [`http.${origin}/.followRedirects`]: "false",
      }
    : { [`credential.${origin}.helper`]: HELPER };
  const config = Object.entries({ ...login, ...(insecure && { [`http.${origin}/.sslVerify`]: "false" }) });
  return [
    ["GIT_TERMINAL_PROMPT", "0"],
    ["TERCET_GIT_USERNAME", username || "x-access-token"],
    ["TERCET_GIT_PASSWORD", password ?? ""],
    ["GIT_CONFIG_COUNT", String(config.length)],
    ...config.flatMap(([key, value], index): Variable[] => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ];
}
