import type { Finding } from "../../api/index.ts";
import { type Cluster, type ResourceType, unlessStatus } from "../../cluster/index.ts";
import { CONFIG_MAPS, dataOf, type Home } from "../../home/index.ts";
import { type Application, type KubeObject, messageOf } from "../../model/index.ts";
import { accessFor, readRepositorySecret } from "../../source/index.ts";
import { WORKLOADS } from "../../setup/index.ts";
import type { Hidden } from "../../service/index.ts";
import { argoFindings } from "./argo.ts";
import { refusalOf } from "./failure.ts";
import { notificationFindings } from "./notifications.ts";
import { pluginFindings } from "./plugins.ts";
import { keyFindings, refusedSettings } from "./settings.ts";

const UNSEEN: Readonly<Record<keyof Hidden, readonly [resource: string, what: string]>> = {
  secrets: ["Secrets", "registered clusters and repositories were not checked"],
  projects: ["AppProjects", "the projects' rules were not checked"],
  settings: ["ConfigMaps", "the default settings were assumed, and verdicts may be wrong"],
};

export const hiddenFindings = (hidden: Hidden, namespace: string): Finding[] =>
  Object.entries(UNSEEN)
    .filter(([part]) => hidden[part as keyof Hidden])
    .map(([, [resource, what]]) => ({
      severity: "unchecked",
      check: "access",
      message: `These credentials may not read ${resource} in ${namespace}, so ${what}.`,
      fix: "Run it again with credentials that may get and list them.",
    }));

/** A Secret that Tercet refuses blocks the applications that use it, and each of those says so itself. */
const repositoryFindings = ({ repositories }: Home): Finding[] =>
  repositories.secrets.flatMap((secret): Finding[] => {
    const { url = "", project = "" } = readRepositorySecret(secret).fields;
    const refusal = refusalOf(() => accessFor(url, project, { secrets: [secret] }));
    return refusal.map((error) => ({ severity: "note", check: "unsupported", message: messageOf(error) }));
  });

/** What is in use in the home namespace that Tercet lacks or refuses. */
export async function installationFindings(
  cluster: Cluster,
  home: Home,
  applications: readonly Application[],
): Promise<Finding[]> {
  const { namespace, settings } = home;
  const listed = async (type: ResourceType): Promise<KubeObject[] | undefined> =>
    (await cluster.list(type, { namespace }).catch(unlessStatus(403, 404)))?.items;
  const data = async (name: string): Promise<Record<string, string>> =>
    dataOf(await cluster.get({ type: CONFIG_MAPS, namespace, name }).catch(unlessStatus(403, 404)));
  const [main, parameters, policy, notifications, ...lists] = await Promise.all([
    data("argocd-cm"),
    data("argocd-cmd-params-cm"),
    data("argocd-rbac-cm"),
    data("argocd-notifications-cm"),
    ...WORKLOADS.map(listed),
  ]);
  const workloads = lists.every((list) => list !== undefined) ? lists.flat() : undefined;
  const ofSettings = [
    ...refusedSettings(settings, policy),
    ...keyFindings("argocd-cm", main),
    ...keyFindings("argocd-cmd-params-cm", parameters),
    ...keyFindings("argocd-rbac-cm", policy),
  ];
  return [
    ...new Map(ofSettings.map((finding) => [finding.message, finding])).values(),
    ...repositoryFindings(home),
    ...pluginFindings(workloads ?? [], applications),
    ...argoFindings({ applications, workloads, settings }),
    ...(await notificationFindings(notifications, home, applications)),
  ];
}
