// What Tercet's pod takes over from Argo CD's: proxies, authorities, cloud identity, placement and a few flags.
import type { Finding } from "../../../api/index.ts";
import { dataOf } from "../../../home/index.ts";
import { type Json, type JsonObject, parseGoDuration, stringAt, valueAt } from "../../../model/index.ts";
import { someOf } from "../../../sync/index.ts";
import { accountOf, type Found, inRoles, named, type Part, partsOf, podLabelsOf, podOf } from "../found.ts";
import { note, titleOf } from "../steps.ts";
import { filesOf, isWithin, type Mount, mountsOf } from "./trust.ts";
import { flagValues, type Variable, variablesOf } from "./variables.ts";

export interface Carried {
  readonly args: readonly string[];
  readonly env: readonly JsonObject[];
  readonly volumeMounts: readonly JsonObject[];
  /** Fields of the pod's spec, with the volumes. */
  readonly pod: JsonObject;
  readonly podLabels: Record<string, string>;
  readonly accountAnnotations: Record<string, string>;
  readonly findings: readonly Finding[];
}

const PROXY = /^(?:https?|all)_proxy$/i;
const CARRIED_VARIABLE =
  /^(?:(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR)|GIT_SSL_CA(?:INFO|PATH)|TZ|(?:AWS|AZURE|GOOGLE|VAULT)_\w+)$/i;
/** Those that only tell Argo CD how to work inside. */
const OWN_VARIABLE =
  /^(?:(?:ARGOCD|REDIS|GRPC|WORKQUEUE|HELM_(?:CACHE|CONFIG|DATA))_?\w*|NAMESPACE|KUBECACHEDIR|GO\w+|HOME)$/;
const AUTHORITIES = ["/etc/ssl", "/etc/pki", "/usr/local/share/ca-certificates"];
const OWN_FOLDERS = ["/app/config", "/tmp", "/home/argocd", "/helm-working-dir", "/var/run"];
const IDENTITY = /^(?:eks\.amazonaws\.com|iam\.gke\.io|azure\.workload\.identity)\//;
const PLACEMENT = ["tolerations", "nodeSelector", "priorityClassName", "imagePullSecrets", "hostAliases", "dnsConfig"];

const identityIn = (marks: Record<string, string> = {}): [string, string][] =>
  Object.entries(marks).filter(([key]) => IDENTITY.test(key));

/** In Argo CD a proxy may be the repository server's alone. Here the same process also calls the API server. */
function sparingApiServer(env: readonly JsonObject[]): JsonObject[] {
  if (!env.some((entry) => PROXY.test(stringAt(entry, "name") ?? ""))) return [...env];
  const isList = (entry: JsonObject): boolean => /^no_proxy$/i.test(stringAt(entry, "name") ?? "");
  const theirs = env.find(isList);
  const value = `${theirs ? "$(ARGO_NO_PROXY)," : ""}$(KUBERNETES_SERVICE_HOST)`;
  return [
    ...env.filter((entry) => !isList(entry)),
    ...(theirs ? [{ ...theirs, name: "ARGO_NO_PROXY" }] : []),
    ...["NO_PROXY", "no_proxy"].map((name) => ({ name, value })),
  ];
}

function argumentsFrom(found: Found, controller: Part): string[] {
  const [seconds] = flagValues(controller, "app-resync");
  const period = seconds ? `${seconds}s` : dataOf(named(found, "ConfigMap", "argocd-cm"))["timeout.reconciliation"];
  const lists = ["metrics-application-labels", "metrics-application-conditions"].flatMap((flag) =>
    flagValues(controller, flag).map((value) => `--${flag}=${value}`),
  );
  return [...((parseGoDuration(period ?? "") ?? 0) >= 1000 ? [`--interval=${period}`] : []), ...lists];
}

/** A volume that an init container fills would be empty. */
const canBeShared = ({ volume }: Mount): boolean =>
  ["configMap", "secret", "projected", "csi"].some((type) => type in volume);

function isWanted(mount: Mount, variables: ReadonlyMap<string, Variable>): boolean {
  const isNamed = [...variables].some(
    ([name, { value = "" }]) => CARRIED_VARIABLE.test(name) && isWithin(value, mount.path),
  );
  return canBeShared(mount) && (isNamed || AUTHORITIES.some((folder) => isWithin(mount.path, folder)));
}

function leftBehind(part: Part, variables: ReadonlyMap<string, Variable>): Finding[] {
  const names = [...variables.keys()].filter((name) => !CARRIED_VARIABLE.test(name) && !OWN_VARIABLE.test(name));
  const paths = mountsOf(part)
    .filter((mount) => !isWanted(mount, variables) && !OWN_FOLDERS.some((folder) => isWithin(mount.path, folder)))
    .map(({ path }) => path);
  const all = [...names, ...paths];
  if (all.length === 0) return [];
  return [
    note(
      `${titleOf(part.workload)} has variables or files that are not carried over: ${someOf(all, ", ", 10)}.`,
      "Tercet renders with the programs of its own image. If an application needs these, its verdict will differ, and the move goes back.",
    ),
  ];
}

/** The first of each name. */
const distinct = <T>(items: readonly T[], nameOf: (item: T) => unknown): T[] =>
  items.filter((item, at) => items.findIndex((other) => nameOf(other) === nameOf(item)) === at);

export function carriedFrom(found: Found, controller: Part): Carried {
  // The repository server is the one that talks to Git.
  const parts = inRoles(partsOf(found), "repo", "controller", "sets", "notifications", "server").map((part) => ({
    part,
    variables: variablesOf(found, part),
  }));
  const variables = distinct(
    parts.flatMap((each) => [...each.variables]).filter(([name]) => CARRIED_VARIABLE.test(name)),
    ([name]) => name,
  );
  const mounts = distinct(
    parts.flatMap((each) => mountsOf(each.part).filter((mount) => isWanted(mount, each.variables))),
    ({ path }) => path,
  );
  // Node reads one file besides its own authorities, and not the system's.
  const [authority] = [
    ...variables.flatMap(([name, { value, isSecret }]) => (name === "SSL_CERT_FILE" && !isSecret && value) || []),
    ...mounts
      .flatMap((mount) => filesOf(found, mount))
      .flatMap(([path, text]) => (text.includes("BEGIN CERTIFICATE") ? path : [])),
  ];
  const nameAt = (at: number): string => `from-argo-cd-${at + 1}`;
  const placement = PLACEMENT.flatMap((field): [string, Json][] => {
    const value = [controller, ...parts.map(({ part }) => part)].map(({ workload }) => podOf(workload)[field]);
    const given = field === "hostAliases" || field === "dnsConfig" ? value.find(Boolean) : value[0];
    return given === undefined ? [] : [[field, given]];
  });
  const nodeAffinity = valueAt(podOf(controller.workload), "affinity", "nodeAffinity");
  const accounts = distinct(
    [controller, ...parts.map(({ part }) => part)].flatMap(({ workload }) =>
      identityIn(named(found, "ServiceAccount", accountOf(workload))?.metadata.annotations),
    ),
    ([key]) => key,
  );
  return {
    args: argumentsFrom(found, controller),
    env: [
      ...sparingApiServer(variables.map(([, { entry }]) => entry)),
      ...(authority ? [{ name: "NODE_EXTRA_CA_CERTS", value: authority }] : []),
    ],
    volumeMounts: mounts.map(({ mount }, at) => ({ ...mount, name: nameAt(at) })),
    pod: {
      ...Object.fromEntries(placement),
      ...(nodeAffinity !== undefined && { affinity: { nodeAffinity } }),
      ...(mounts.length > 0 && { volumes: mounts.map(({ volume }, at) => ({ ...volume, name: nameAt(at) })) }),
    },
    podLabels: Object.fromEntries(parts.flatMap(({ part }) => identityIn(podLabelsOf(part.workload)))),
    accountAnnotations: Object.fromEntries(accounts),
    findings: parts.flatMap((each) => (each.part.role === "repo" ? leftBehind(each.part, each.variables) : [])),
  };
}
