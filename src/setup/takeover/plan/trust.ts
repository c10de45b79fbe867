// Argo CD reads known hosts, certificates and signers' keys from mounted files. Tercet reads the usual ConfigMaps.
import { posix } from "node:path";
import { dataOf, GPG_KEYS } from "../../../home/index.ts";
import { type JsonObject, objectAt, objectsAt, stringAt } from "../../../model/index.ts";
import { type Found, inRoles, named, type Part, partsOf, podOf } from "../found.ts";
import { type Contribution, note, titleOf } from "../steps.ts";
import { setKeys } from "./settings.ts";
import { variablesOf } from "./variables.ts";

const HOSTS = "ssh_known_hosts";

const FOLDERS = [
  { configMap: "argocd-ssh-known-hosts-cm", folder: "/app/config/ssh", variable: "ARGOCD_SSH_DATA_PATH" },
  { configMap: "argocd-tls-certs-cm", folder: "/app/config/tls", variable: "ARGOCD_TLS_DATA_PATH" },
  { configMap: GPG_KEYS, folder: "/app/config/gpg/source", variable: "ARGOCD_GPG_DATA_PATH" },
];

export interface Mount {
  readonly path: string;
  readonly mount: JsonObject;
  readonly volume: JsonObject;
}

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

export const mountsOf = ({ workload, container }: Part): Mount[] =>
  objectsAt(container, "volumeMounts").map((mount) => ({
    path: posix.resolve("/", stringAt(mount, "mountPath") ?? ""),
    mount,
    volume: objectsAt(podOf(workload), "volumes").find(({ name }) => name === mount.name) ?? {},
  }));

/** The ConfigMaps and Secrets that a volume shows. None for another type of volume. */
export const sourcesOfVolume = (volume: JsonObject): { kind: string; name: string; items: JsonObject[] }[] =>
  [volume, ...objectsAt(volume, "projected", "sources")].flatMap((holder) =>
    Object.entries({ configMap: "ConfigMap", secret: "Secret" }).flatMap(([field, kind]) => {
      const source = objectAt(holder, field);
      const name = stringAt(source, "name") ?? stringAt(source, "secretName");
      return name ? { kind, name, items: objectsAt(source, "items") } : [];
    }),
  );

/** The files that a mount shows, by their paths in the container. */
export function filesOf(found: Found, { path, mount, volume }: Mount): [path: string, text: string][] {
  const inVolume = sourcesOfVolume(volume).flatMap(({ kind, name, items }): [string, string | undefined][] => {
    const data = dataOf(named(found, kind, name));
    if (items.length === 0) return Object.entries(data);
    return items.map((item) => [stringAt(item, "path") ?? "", data[stringAt(item, "key") ?? ""]]);
  });
  const subPath = stringAt(mount, "subPath") ?? "";
  return inVolume
    .filter(([name]) => !subPath || isWithin(name, subPath))
    .flatMap(([name, text]) => (text ? [[posix.join(path, name.slice(subPath.length)), text]] : []));
}

function withLines(text = "", more: string): string {
  const known = new Set(text.split("\n"));
  const added = more.split("\n").filter((line) => line.trim() && !known.has(line));
  return added.length > 0 ? `${[text.trimEnd(), ...added].filter(Boolean).join("\n")}\n` : text;
}

export function trustPlan(found: Found): Contribution {
  const [part] = inRoles(partsOf(found), "repo");
  if (!part) return { steps: [], findings: [] };
  const plans = FOLDERS.map(({ configMap, folder: usual, variable }) => {
    const folder = posix.resolve("/", variablesOf(found, part).get(variable)?.value || usual);
    const mounts = mountsOf(part).filter(({ path }) => isWithin(path, folder));
    const stored = dataOf(named(found, "ConfigMap", configMap));
    const files = mounts
      .flatMap((each) => filesOf(found, each))
      .map(([path, text]) => [posix.relative(folder, path), text] as const)
      .map(([key, text]) => [key, key === HOSTS ? withLines(stored[key], text) : text] as const)
      .filter(([key, text]) => text !== stored[key] && !key.includes("/"));
    const from = `${folder} of ${titleOf(part.workload)}`;
    const says = `Copy from ${from} to ${configMap}: ${files.map(([key]) => key).join(", ")}`;
    const isUnread = mounts.some(({ volume }) => sourcesOfVolume(volume).length === 0);
    const unread = `${from} is not filled from a ConfigMap or a Secret, so its files are not carried over.`;
    return {
      steps: setKeys(found, configMap, Object.fromEntries(files), says),
      findings: isUnread ? [note(unread, `Put them into ${configMap}.`)] : [],
    };
  });
  return { steps: plans.flatMap(({ steps }) => steps), findings: plans.flatMap(({ findings }) => findings) };
}
