import type { Finding } from "../../api/index.ts";
import { type Application, type JsonObject, type KubeObject, sourcesOf, stringAt } from "../../model/index.ts";
import { argoSidecars, CONTROLLER_NAME, type Sidecars, sidecarsOf } from "../../setup/index.ts";
import { wasRenderedByPlugin } from "../../source/index.ts";
import { someOf } from "../../sync/index.ts";
import { counted } from "../../views/index.ts";

const listed = (what: string, items: readonly JsonObject[], describe: (item: JsonObject) => string): string[] =>
  items.length > 0 ? [`${what}: ${items.map(describe).join(", ")}.`] : [];

function volumeText(volume: JsonObject): string {
  const [configMap, secret] = [stringAt(volume, "configMap", "name"), stringAt(volume, "secret", "secretName")];
  return `${stringAt(volume, "name")}${configMap ? ` (ConfigMap ${configMap})` : secret ? ` (Secret ${secret})` : ""}`;
}

const containerText = (container: JsonObject): string =>
  `${stringAt(container, "name")} (${stringAt(container, "image")})`;

const toCarry = ({ containers, initContainers, volumes }: Sidecars): string[] => [
  ...listed("Containers", containers, containerText),
  ...listed("Init containers", initContainers, containerText),
  ...listed("Volumes", volumes, volumeText),
  "Keep the ConfigMaps and Secrets that they use when you remove Argo CD.",
  "A plugin that logs in with the pod's service account, as to Vault, needs another login: it gets no token from Tercet.",
];

/** Argo CD's plugin sidecars that Tercet's own Deployment lacks. */
export function pluginFindings(workloads: readonly KubeObject[], applications: readonly Application[]): Finding[] {
  const theirs = argoSidecars(workloads);
  const own = workloads.find(({ metadata }) => metadata.name === CONTROLLER_NAME);
  const ours = sidecarsOf(own)?.names ?? [];
  const lacking = theirs?.names.filter((name) => !ours.includes(name)) ?? [];
  if (!theirs || lacking.length === 0) return [];
  const users = applications
    .filter((each) => wasRenderedByPlugin(each) || sourcesOf(each.spec).some(({ plugin }) => plugin))
    .map(({ metadata }) => metadata.name);
  const use =
    users.length > 0
      ? `Plugins render ${counted(users.length, "application")}: ${someOf(users)}`
      : "No application uses a plugin";
  return [
    {
      severity: own && users.length > 0 ? "blocker" : "note",
      check: "argo-cd",
      message: `${theirs.from} has plugin sidecars that Tercet's Deployment lacks: ${lacking.join(", ")}. ${use}.`,
      details: toCarry(theirs),
      fix: `They need no change. ${own ? "Carry them over to Tercet's pod" : '"tercet takeover" carries them over. For a move by hand'}:`,
      command: `tercet install --plugins${own ? "" : " --replicas 0"}`,
    },
  ];
}
