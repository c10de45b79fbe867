import { demandsSignatures, globalProjectsOf } from "../access/index.ts";
import { type Cluster, isStatus } from "../cluster/index.ts";
import {
  type AppProject,
  exclusionOf,
  healthScriptFor,
  IN_CLUSTER,
  type KubeObject,
  messageOf,
  readSettings,
  SECRET_TYPE_LABEL,
  type Settings,
  settingsData,
  SOPS_KEYS_SELECTOR,
  systemIgnoreRules,
  trackingOf,
  type Warning,
} from "../model/index.ts";
import type { RepositoryConfig } from "../source/index.ts";
import { type RegisteredCluster, registeredClusters } from "./clusters.ts";
import { CONFIG_MAPS, dataOf, PROJECTS, SECRETS } from "./resources.ts";

/** Argo CD's configuration, from the namespace that it or Tercet is installed in. */
export interface Home {
  readonly namespace: string;
  readonly settings: Settings;
  readonly repositories: RepositoryConfig;
  /** Those that have a Secret. `knownClusters` adds the local one. */
  readonly clusters: readonly RegisteredCluster[];
  readonly projects: readonly AppProject[];
  /** Where this is not what the cluster has: a part has vanished, cannot be parsed, or may not be read. */
  readonly warnings: readonly Warning[];
}

export const GPG_KEYS = "argocd-gpg-keys-cm";

export const HOME_CONFIG_MAPS = [
  "argocd-cm",
  "argocd-cmd-params-cm",
  "argocd-ssh-known-hosts-cm",
  "argocd-tls-certs-cm",
] as const;

const dataIn = (
  configMaps: readonly KubeObject[],
  name: (typeof HOME_CONFIG_MAPS)[number] | typeof GPG_KEYS,
): Record<string, string> => dataOf(configMaps.find(({ metadata }) => metadata.name === name));

export const settingsIn = (configMaps: readonly KubeObject[]): Settings =>
  readSettings(settingsData(dataIn(configMaps, "argocd-cm"), dataIn(configMaps, "argocd-cmd-params-cm")));

export function homeFrom(
  namespace: string,
  configMaps: readonly KubeObject[],
  secrets: readonly KubeObject[],
  projects: readonly KubeObject[] = [],
  settings: Settings = settingsIn(configMaps),
  sopsKeys: readonly KubeObject[] = [],
): Home {
  const typed = (...types: string[]): KubeObject[] =>
    secrets.filter(({ metadata }) => types.includes(metadata.labels?.[SECRET_TYPE_LABEL] ?? ""));
  return {
    namespace,
    settings,
    repositories: {
      secrets: typed("repository", "repo-creds"),
      knownHosts: dataIn(configMaps, "argocd-ssh-known-hosts-cm").ssh_known_hosts,
      certificates: dataIn(configMaps, "argocd-tls-certs-cm"),
      gpgKeys: dataIn(configMaps, GPG_KEYS),
      sopsKeys,
    },
    clusters: registeredClusters(secrets),
    projects: projects.map((project) => ({ spec: {}, ...project }) as AppProject),
    warnings: [],
  };
}

const unreadWarning = (names: readonly string[], namespace: string): Warning => ({
  type: "SettingsWarning",
  message: `These credentials may not read ${names.join(", ")} in ${namespace}, so the defaults stand in. Ignore rules, exclusions or a tracking method that are set there do not apply. Ask for the right to get these ConfigMaps.`,
});

/** Reads as much of the configuration as exists and may be read. `project` is asked for by name where none may be listed. */
export async function readHome(cluster: Cluster, namespace: string, project?: string): Promise<Home> {
  const orNothing = (error: unknown): undefined => {
    if (isStatus(error, 403, 404)) return undefined;
    throw error;
  };
  const readProjects = async (): Promise<KubeObject[]> => {
    try {
      return (await cluster.list(PROJECTS, { namespace })).items;
    } catch (error) {
      if (!isStatus(error, 403) || project === undefined) return orNothing(error) ?? [];
      const named = await cluster.get({ type: PROJECTS, namespace, name: project || "default" }).catch(orNothing);
      return named ? [named] : [];
    }
  };
  const forbidden = new Set<string>();
  const readConfigMap = (name: string): Promise<KubeObject | undefined> =>
    cluster.get({ type: CONFIG_MAPS, namespace, name }).catch((error: unknown) => {
      if (isStatus(error, 403)) forbidden.add(name);
      return orNothing(error);
    });
  const [projects, secrets, sopsKeys, ...configMaps] = await Promise.all([
    readProjects(),
    cluster.list(SECRETS, { namespace, labelSelector: SECRET_TYPE_LABEL }).catch(orNothing),
    cluster.list(SECRETS, { namespace, labelSelector: SOPS_KEYS_SELECTOR }).catch(orNothing),
    ...HOME_CONFIG_MAPS.map(readConfigMap),
  ]);
  if ((projects as Partial<AppProject>[]).some(({ spec = {} }) => demandsSignatures(spec)))
    configMaps.push(await readConfigMap(GPG_KEYS));
  const found = configMaps.filter((each) => each !== undefined);
  const home = homeFrom(namespace, found, secrets?.items ?? [], projects, undefined, sopsKeys?.items);
  const unread = [...HOME_CONFIG_MAPS, GPG_KEYS].filter((name) => forbidden.has(name));
  return unread.length > 0 ? { ...home, warnings: [unreadWarning(unread, namespace)] } : home;
}

const ANY_KIND = { group: "apps", kind: "Deployment" };

const READERS: readonly ((settings: Settings) => unknown)[] = [
  trackingOf,
  systemIgnoreRules,
  globalProjectsOf,
  (settings) => healthScriptFor(settings, ANY_KIND),
  (settings) => exclusionOf(settings, ANY_KIND, IN_CLUSTER.server),
];

/** What is wrong with the values that are parsed only on first use. */
export function settingsFaults(settings: Settings): string[] {
  const faults = READERS.flatMap((read) => {
    try {
      read(settings);
      return [];
    } catch (error) {
      return messageOf(error);
    }
  });
  return [...new Set(faults)];
}
