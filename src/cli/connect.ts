import type { ApplicationRef } from "../api/index.ts";
import { Cluster, loadKubeconfig } from "../cluster/index.ts";
import { type Application, TercetError } from "../model/index.ts";
import { readApplication, Session } from "../service/index.ts";
import { readApplicationFile } from "./application-file.ts";
import { serverFor } from "./client/login.ts";
import { execConsent } from "./ask.ts";
import { type ClusterFlags, DEFAULT_HOME } from "./flags/shared.ts";
import type { PluginFlags, TargetFlags } from "./flags/target.ts";
import { note, warn } from "./output/terminal.ts";
import { revisionsFrom } from "./revisions.ts";

export const userCluster = async (flags: ClusterFlags): Promise<Cluster> =>
  new Cluster({ ...(await loadKubeconfig(flags)), consent: execConsent(flags) });

/** Does the work with a client of the user's cluster. */
export async function withCluster<T>(flags: ClusterFlags, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = await userCluster(flags);
  return work(cluster).finally(() => cluster.close());
}

/** For a command that argocd would send to the server: someone who has logged in learns that this one goes elsewhere. */
export function noteUnusedServer(flags: ClusterFlags): void {
  const server = serverFor({ ...flags, namespace: DEFAULT_HOME });
  if (server) note(`This command uses the kubeconfig's current context, and not ${server.url}.`);
}

export function withClusterAlone<T>(flags: ClusterFlags, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  noteUnusedServer(flags);
  return withCluster(flags, work);
}

/** `NAME`, or `NAMESPACE/NAME` for an Application outside the home namespace. */
export function refOf(name: string, { appNamespace }: { appNamespace?: string }): ApplicationRef {
  if (/\.(?:ya?ml|json)$/.test(name) || !/^(?:[a-z\d-]+\/)?[a-z\d][a-z\d.-]*$/.test(name)) {
    throw new TercetError(`"${name}" is not the name of an Application. For a file, write: -f ${name}`);
  }
  const slash = name.indexOf("/");
  return { name: name.slice(slash + 1), appNamespace: slash < 0 ? appNamespace : name.slice(0, slash) };
}

function readNamed(cluster: Cluster, text: string, flags: TargetFlags): Promise<Application> {
  const { name, appNamespace = flags.namespace } = refOf(text, flags);
  return readApplication(cluster, appNamespace, name);
}

/** For a command that a server answers. */
export function refusePluginFiles({ plugin }: PluginFlags): void {
  if (plugin) throw new TercetError("A server cannot run a plugin of this machine. Add --core to use the kubeconfig.");
}

/** The application to ask a server about, where the command line gives a name and a server is in use. */
export function onServer(name: string | undefined, flags: TargetFlags): ApplicationRef | undefined {
  if (name === undefined || flags.file !== undefined || !serverFor(flags)) return undefined;
  if (flags.local !== undefined)
    throw new TercetError("A server cannot read a local directory. Add --core to use the kubeconfig.");
  refusePluginFiles(flags);
  return refOf(name, flags);
}

/** The Application of `-f`, or nothing where it is given by name. */
export async function applicationInFile(name?: string, file?: string): Promise<Application | undefined> {
  if (name !== undefined && file !== undefined) throw new TercetError("Give an Application's name or -f, not both.");
  if (name === undefined && file === undefined) {
    throw new TercetError("Say which Application: give its manifest with -f FILE, or its name in the cluster.");
  }
  return file === undefined ? undefined : readApplicationFile(file);
}

export async function openSession(application: Application, flags: TargetFlags, cluster?: Cluster): Promise<Session> {
  const session = await Session.open(application, {
    cluster,
    namespace: flags.namespace,
    revisions: revisionsFrom(application.spec, flags),
    localDir: flags.local,
    pluginFiles: flags.plugin,
  });
  for (const { message } of session.warnings) warn(message);
  return session;
}

/** Does the work on the Application that the command line names. */
export async function withSession<T>(
  name: string | undefined,
  flags: TargetFlags,
  work: (session: Session, application: Application) => Promise<T>,
): Promise<T> {
  const inFile = await applicationInFile(name, flags.file);
  return withCluster(flags, async (cluster) => {
    const application = inFile ?? (await readNamed(cluster, name ?? "", flags));
    const session = await openSession(application, flags, cluster);
    return work(session, application).finally(() => session.close());
  });
}

export const applicationsNamed = (cluster: Cluster, names: string[], flags: ClusterFlags): Promise<Application[]> =>
  Promise.all(names.map((name) => readNamed(cluster, name, flags)));
