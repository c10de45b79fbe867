import { minimal, namespaceRules, type Permission, rbacManifests, rbacYaml } from "../../access/index.ts";
import { Cluster, type Connection } from "../../cluster/index.ts";
import {
  type Home,
  knownClusters,
  normalizeServer,
  type RegisteredCluster,
  registeredClusters,
} from "../../home/index.ts";
import {
  type Application,
  describeKey,
  jsonEqual,
  keyOf,
  type KubeObject,
  messageOf,
  TercetError,
  toYaml,
} from "../../model/index.ts";
import { absentOf, groundsOf, needsOf, roleNameOf, type Workplace } from "../../setup/index.ts";
import type { Sources } from "../../source/index.ts";
import { someOf } from "../../sync/index.ts";
import { applicationsAt, readHomeWithSecrets } from "../home.ts";
import { adminBinding, awaitToken, carryOut, type Change, roleChanges, storedToken, tokenManifest } from "./account.ts";
import { deploysTo } from "./registry.ts";
import { clusterSecret, type Registration, storeSecret } from "./secret.ts";

export interface NewCluster extends Omit<Registration, "name" | "server"> {
  /** An administrator's way to the cluster. It is used now, and not stored. */
  readonly connection: Connection;
  readonly name?: string;
  /** The name of a cluster that is new and is given none. */
  readonly defaultName: string;
  /** What the role is derived from. */
  readonly applications: readonly Application[];
  /** Also derive it from the Applications that have this destination. */
  readonly allApplications?: boolean;
  readonly clusterAdmin?: boolean;
  readonly upsert?: boolean;
  readonly dryRun?: boolean;
}

export interface AddedCluster {
  readonly name: string;
  readonly server: string;
  readonly outcome: "added" | "updated" | "unchanged" | "dry-run";
  /** On the target, such as `create ServiceAccount kube-system/tercet-manager`. */
  readonly changes: readonly string[];
  /** What the target needs, for `kubectl apply`. It holds no token. */
  readonly yaml: string;
  readonly warnings: readonly string[];
}

type Site = Workplace & { readonly local: Cluster; readonly target: Cluster };

const ADMIN_WARNING =
  "This account is cluster-admin: whoever controls Tercet, or a repository that it deploys, controls the whole cluster. " +
  '"tercet cluster audit" prints a smaller role once applications use the cluster.';

/** Nothing for an account that keeps the rights it has. */
async function rightsFor(
  site: Site,
  request: NewCluster,
  at: Registration,
): Promise<{ permissions: readonly Permission[]; warnings: string[] }> {
  const { local, home, target } = site;
  const { namespaces, clusterResources } = request;
  if (request.clusterAdmin) return { permissions: [], warnings: [ADMIN_WARNING] };
  const users = (await applicationsAt(local, home)).filter((application) => deploysTo(application, at, local));
  if (request.allApplications && users.length === 0) {
    throw new TercetError(`No Application in ${home.namespace} has the destination ${at.name} or ${at.server}.`);
  }
  const applications = [...request.applications, ...(request.allApplications ? users : [])];
  if (applications.length === 0) {
    const warnings = [
      ...(namespaces.includes("kube-system") ? ["Every right in kube-system amounts to admin of the cluster."] : []),
      ...(clusterResources ? ["The role covers no cluster-scoped object. Derive it from applications for those."] : []),
    ];
    return { permissions: minimal(namespaceRules(namespaces, (await target.discover()).types)), warnings };
  }
  const needs = await needsOf(site, { cluster: target, server: at.server }, applications);
  const outside = needs.namespaces.filter((each) => (each ? !namespaces.includes(each) : !clusterResources));
  if (namespaces.length > 0 && outside.length > 0) {
    const flags = outside.map((each) => (each ? `--target-namespace ${each}` : "--cluster-resources"));
    throw new TercetError(`The applications have objects outside ${namespaces.join(", ")}. Add ${flags.join(" ")}`);
  }
  const left = users
    .map(({ metadata }) => metadata.name)
    .filter((name) => !applications.some(({ metadata }) => metadata.name === name));
  const uncovered = `The role is not derived from ${someOf(left)}, whose destination this is too. --all-apps covers all.`;
  return { permissions: needs.permissions, warnings: [...needs.warnings, ...(left.length > 0 ? [uncovered] : [])] };
}

function registrationOf(home: Home, request: NewCluster): { registration: Registration; known?: RegisteredCluster } {
  const server = normalizeServer(request.connection.server);
  if (!/^https:/i.test(server)) {
    throw new TercetError(
      `${server} is not https, so a token would travel in the clear. Use a context with the API server's own address.`,
    );
  }
  const known = home.clusters.find((each) => each.server === server);
  const name = request.name ?? known?.name ?? request.defaultName;
  const namesake = knownClusters(home).find((each) => each.name === name && each.server !== server);
  if (namesake) throw new TercetError(`The name ${name} is taken by ${namesake.server}. Choose another with --name.`);
  return { registration: { ...request, name, server }, known };
}

/** What the target lacks, and the same as a manifest. */
async function targetPlan(
  target: Cluster,
  request: NewCluster,
  permissions: readonly Permission[],
): Promise<{ changes: Change[]; yaml: string }> {
  const { account, clusterAdmin } = request;
  const role = { name: roleNameOf(account), subject: { kind: "ServiceAccount" as const, ...account } };
  const roles = clusterAdmin ? [adminBinding(account)] : rbacManifests(permissions, role);
  const first = await absentOf(target, groundsOf(permissions, account));
  if (roles.length === 0 && first.length > 0) {
    throw new TercetError(
      "Say what Tercet may do there: -f FILE, --app NAME or --all-apps for the least that applications need, " +
        "--target-namespace NAME for everything in a namespace, or --cluster-admin.",
    );
  }
  if (!(await storedToken(target, account))) first.push(tokenManifest(account));
  const creations = first.map((object): Change => ({ action: "create", object }));
  return {
    changes: [...creations, ...(roles.length > 0 ? await roleChanges(target, account, roles) : [])],
    yaml: clusterAdmin ? [...first, ...roles].map(toYaml).join("---\n") : rbacYaml(permissions, { ...role, first }),
  };
}

const describeChange = ({ action, object }: Change): string => `${action} ${describeKey(keyOf(object))}`;

const isSame = (a: KubeObject, b: KubeObject | undefined): boolean =>
  jsonEqual([a.data, a.metadata], [b?.data, b?.metadata]);

/** Proves the Secret as the controller will read it. */
async function checkLogin(secret: KubeObject): Promise<void> {
  const [{ connection, problem } = {}] = registeredClusters([secret]);
  if (!connection) throw new TercetError(problem ?? "");
  const client = new Cluster(connection);
  try {
    await client.discover();
  } catch (error) {
    throw new TercetError(
      `The account is set up, but its token does not work, so it was not stored: ${messageOf(error)}`,
    );
  } finally {
    client.close();
  }
}

async function add(site: Site, request: NewCluster): Promise<AddedCluster> {
  const { local, home, target } = site;
  const { registration, known } = registrationOf(home, request);
  const { name, server, account } = registration;
  const secretWith = (token: string): KubeObject =>
    clusterSecret(registration, { namespace: home.namespace, token, stored: known?.secret });
  await target.discover();
  const { permissions, warnings } = await rightsFor(site, request, registration);
  const { changes, yaml } = await targetPlan(target, request, permissions);
  const result = { name, server, changes: changes.map(describeChange), yaml, warnings };
  await storeSecret(local, secretWith("dry-run"), { dryRun: true });
  if (request.dryRun) return { ...result, outcome: "dry-run" };

  const isUnchanged =
    known && changes.length === 0 && isSame(secretWith(await awaitToken(target, account)), known.secret);
  if (!request.upsert && !isUnchanged) {
    if (known)
      throw new TercetError(
        `${server} is registered as ${known.name}, with other settings or rights. To replace them, add --upsert.`,
      );
    if (changes.some(({ action }) => action !== "create")) {
      throw new TercetError(
        `${account.namespace}/${account.name} has other roles there, which another Tercet may depend on. To replace them, add --upsert, or choose another --service-account.`,
      );
    }
  }
  for (const change of changes.filter(({ action }) => action !== "delete")) await carryOut(target, change);
  const secret = secretWith(await awaitToken(target, account));
  await checkLogin(secret);
  if (!isSame(secret, known?.secret)) await storeSecret(local, secret);
  for (const change of changes.filter(({ action }) => action === "delete")) await carryOut(target, change);
  return { ...result, outcome: isUnchanged ? "unchanged" : known ? "updated" : "added" };
}

/** Sets up an account on a cluster and stores its token at home. All that can be checked is, before the first write. */
export async function addCluster(
  { local, namespace, sources }: { local: Cluster; namespace: string; sources: Sources },
  request: NewCluster,
): Promise<AddedCluster> {
  const home = await readHomeWithSecrets(local, namespace);
  const target = new Cluster(request.connection);
  return add({ local, home, sources, target }, request).finally(() => target.close());
}
