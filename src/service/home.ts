import { applicationNamespaces, matchesNamespace, mayHoldSets } from "../access/index.ts";
import { type Cluster, isStatus, unlessStatus } from "../cluster/index.ts";
import { Declarations, type Peers } from "../engine/index.ts";
import { APPLICATION_SETS, APPLICATIONS, CONFIG_MAPS, type Home, PROJECTS, readHome, SECRETS } from "../home/index.ts";
import { type Application, type ApplicationSet, isObjectName, SECRET_TYPE_LABEL, setting } from "../model/index.ts";
import { type Lookup, Sources } from "../source/index.ts";

/** The parts of the configuration that these credentials may not read. `readHome` takes them for empty. */
export type Hidden = Readonly<Record<"secrets" | "projects" | "settings", boolean>>;

const isForbidden = (read: Promise<unknown>): Promise<boolean> =>
  read.then(
    () => false,
    (error: unknown) => (isStatus(error, 403, 404) ? error.code === 403 : Promise.reject(error)),
  );

export async function hiddenIn(cluster: Cluster, namespace: string): Promise<Hidden> {
  const [secrets, projects, settings] = await Promise.all([
    isForbidden(cluster.list(SECRETS, { namespace, labelSelector: SECRET_TYPE_LABEL, metadataOnly: true })),
    isForbidden(cluster.list(PROJECTS, { namespace, metadataOnly: true })),
    isForbidden(cluster.get({ type: CONFIG_MAPS, namespace, name: "argocd-cm" })),
  ]);
  return { secrets, projects, settings };
}

/** `readHome` takes a forbidden list for an empty one, which here would be a wrong answer. */
export async function readHomeWithSecrets(local: Cluster, namespace: string): Promise<Home> {
  await local.list(SECRETS, { namespace, labelSelector: SECRET_TYPE_LABEL, metadataOnly: true });
  return readHome(local, namespace);
}

/** The Applications that this installation runs. */
export async function applicationsAt(local: Cluster, home: Home): Promise<Application[]> {
  const others = applicationNamespaces(home.settings);
  const namespace = others.length > 0 ? undefined : home.namespace;
  const items: unknown[] = (await local.list(APPLICATIONS, { namespace }).catch(unlessStatus(404)))?.items ?? [];
  return (items as Application[]).filter(
    ({ metadata: { namespace: own = "" } }) => own === home.namespace || matchesNamespace(others, own),
  );
}

/** Where to list or watch sets. Plain names are asked one by one, since a Role in each is all that a server may have. */
export function setScopes({ namespace, settings }: Home): (string | undefined)[] {
  const others = setting(settings.data, "applicationsetcontroller.namespaces");
  return others.every(isObjectName) ? [...new Set([namespace, ...others])] : [undefined];
}

/** The ApplicationSets that this installation runs. A list that fails with a `tolerated` status counts as empty. */
export async function setsAt(local: Cluster, home: Home, tolerated = [404]): Promise<ApplicationSet[]> {
  const lists = await Promise.all(
    setScopes(home).map((namespace) => local.list(APPLICATION_SETS, { namespace }).catch(unlessStatus(...tolerated))),
  );
  const all = lists.flatMap((list) => list?.items ?? []) as unknown as ApplicationSet[];
  return all.filter(({ metadata }) => mayHoldSets(home, metadata.namespace));
}

/** The other applications as a command sees them. They are listed only once something is to be deleted or taken. */
export function peersAt(local: Cluster, home: Home, sources: Sources): Peers {
  let listed: ReturnType<Peers["applications"]> | undefined;
  const list = (): ReturnType<Peers["applications"]> => applicationsAt(local, home).catch(unlessStatus(403));
  let sets: Promise<ApplicationSet[]> | undefined;
  return {
    local,
    declarations: new Declarations(sources),
    notBefore: Date.now(),
    home: () => home,
    applications: (fresh) => (fresh ? list() : (listed ??= list())),
    sets: () => (sets ??= setsAt(local, home, [403, 404])),
  };
}

export const lookupFor = ({ settings, repositories }: Home, project: string, notBefore: number): Lookup => ({
  project,
  settings,
  repositories,
  notBefore,
});

export const base64 = (text: string): string => Buffer.from(text).toString("base64");

/** A Secret's `data`, without the fields that are empty. */
export const secretData = (fields: Readonly<Record<string, string | undefined>>): Record<string, string> =>
  Object.fromEntries(Object.entries(fields).flatMap(([key, value]) => (value ? [[key, base64(value)]] : [])));
