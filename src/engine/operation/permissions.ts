import {
  deriveRules,
  describePermission,
  grantedBy,
  minimal,
  namespaceManifest,
  type Permission,
  permissionId,
  RBAC_GROUP,
  rbacListYaml,
  resourceLookup,
  subjectFor,
} from "../../access/index.ts";
import { isStatus, UnreachableError } from "../../cluster/index.ts";
import { hashJson, isNamespace } from "../../model/index.ts";
import { deletePoliciesOf, holdsOthers, someOf, type Task, type TaskResult } from "../../sync/index.ts";
import { heldIn, holdsEverything, lackedOf, userOf } from "../identity.ts";
import type { Run } from "./run.ts";
import { optionFor } from "../compare/subject.ts";

const CREATE_NAMESPACES: Permission = { namespace: "", verb: "create", group: "", resource: "namespaces" };
const isNamespaceCreation = (permission: Permission): boolean =>
  permissionId(permission) === permissionId(CREATE_NAMESPACES);

/** The verbs that a task is sure to use. What else it may need, its dry run shows. */
function verbsOf(run: Run, task: Task): string[] {
  if (task.action === "prune") return ["get", "delete"];
  if (task.action === "hook") {
    if (isNamespace(task.key)) return ["get", "patch"];
    const goes =
      !holdsOthers(task.key) && deletePoliciesOf(task.object).some((policy) => policy !== "BeforeHookCreation");
    return ["get", "create", "patch", ...(goes ? ["delete"] : [])];
  }
  const target = run.targetOf(task);
  if (target?.status === "Unknown") return ["get"];
  if (target?.live) return ["get", "patch"];
  const applies = optionFor(task.object, run.syncOptions, "ServerSideApply") === "true";
  return applies ? ["get", "create", "patch"] : ["get", "create"];
}

function needsOf(run: Run, task: Task, plural: string): Permission[] {
  const { group, namespace, name } = task.key;
  const own = verbsOf(run, task).map((verb): Permission => {
    const kind = { namespace, verb, group, resource: plural, purpose: "sync" as const };
    if (verb === "create") return kind;
    // The server authorizes a request for a Namespace as one inside that namespace.
    return namespace ? kind : { ...kind, name, namespace: isNamespace(task.key) ? name : "" };
  });
  return task.action === "prune" ? own : [...own, ...grantedBy(task.object)];
}

const escalationOf = ({ key }: Task): Permission => ({
  namespace: key.namespace,
  verb: "escalate",
  group: RBAC_GROUP,
  resource: `${key.kind.toLowerCase()}s`,
});

interface Lacks {
  /** The tasks that are sure to be refused, each with what it lacks. */
  readonly byTask: ReadonlyMap<Task, readonly Permission[]>;
  /** That, and the rest of what the written objects will need in later syncs. */
  readonly all: readonly Permission[];
  readonly missingNamespaces: readonly string[];
}

const NOTHING_LACKED: Lacks = { byTask: new Map(), all: [], missingNamespaces: [] };

async function findLacks(run: Run, writes: readonly Task[], coming?: string): Promise<Lacks> {
  const { cluster } = run.context;
  if (writes.length === 0 && !coming) return NOTHING_LACKED;
  const everywhere = await cluster.cachedBriefly("rules", () => heldIn(cluster, ""), holdsEverything);
  if (holdsEverything(everywhere)) return NOTHING_LACKED;
  const objectsOf = (prunes: boolean): Task["object"][] =>
    writes.filter(({ action }) => (action === "prune") === prunes).map(({ object }) => object);
  const lookUp = resourceLookup(objectsOf(false), (kind) => run.comparison.discovery.preferred(kind));
  const known = writes.flatMap((task) => [lookUp(task.key)].flatMap((type) => (type ? { task, ...type } : [])));
  const needs = new Map(known.map(({ task, plural }) => [task, needsOf(run, task, plural)]));
  // A hook's generated name is new each time, so no rule can name it.
  const objects = known.flatMap(({ task: { action, object } }) => {
    if (action === "prune") return [];
    return object.metadata.generateName ? { ...object, metadata: { ...object.metadata, name: undefined } } : object;
  });
  const mayCreateNamespace = writes.some((task) => isNamespace(task.key) && !run.targetOf(task)?.live);
  const derived = deriveRules([{ objects, unwanted: objectsOf(true) }], lookUp)
    .permissions.filter(({ purpose }) => purpose !== "children" && purpose !== "autoscalers")
    .filter((each) => mayCreateNamespace || !isNamespaceCreation(each));
  const roles = writes.filter(({ object }) => grantedBy(object).length > 0);
  const asked = [...derived, ...[...needs.values()].flat(), ...roles.map(escalationOf)];
  if (coming) asked.push(CREATE_NAMESPACES);
  const distinct = [...new Map(asked.map((each) => [permissionId(each), each])).values()];
  const lacked = new Set((await lackedOf(cluster, distinct, everywhere)).map(permissionId));
  const lacks = (permission: Permission): boolean => lacked.has(permissionId(permission));

  const byTask = new Map<Task, Permission[]>();
  for (const [task, needed] of needs) {
    const own = needed.filter((each) => lacks(each) && (each.purpose !== "hold" || lacks(escalationOf(task))));
    if (coming && task.key.namespace === coming && lacks(CREATE_NAMESPACES)) own.push(CREATE_NAMESPACES);
    if (own.length > 0) byTask.set(task, own);
  }
  const isNew = (task: Task): boolean => run.targetOf(task)?.status === "OutOfSync" && !run.targetOf(task)?.live;
  const created = writes.filter((task) => isNamespace(task.key) && isNew(task)).map(({ key }) => key.name);
  return {
    byTask,
    all: [...derived.filter(lacks), ...[...byTask.values()].flat().filter(({ verb }) => verb !== "escalate")],
    missingNamespaces: coming ? [coming, ...created] : created,
  };
}

/**
 * Asks the server what these credentials may do. A dry run stops at the first refusal, and shows nothing in a namespace or
 * of a kind that does not exist yet.
 */
export class PermissionCheck {
  readonly #run: Run;
  readonly #lacks: Lacks;

  private constructor(run: Run, lacks: Lacks) {
    this.#run = run;
    this.#lacks = lacks;
  }

  /** A server that refuses to say leaves the check to the dry runs. */
  static async of(run: Run, tasks: readonly Task[], comingNamespace?: string): Promise<PermissionCheck> {
    const writes = tasks.filter((task) => run.willWrite(task));
    const lacks = await findLacks(run, writes, comingNamespace).catch((error: unknown) => {
      if (isStatus(error) || error instanceof UnreachableError) return NOTHING_LACKED;
      throw error;
    });
    return new PermissionCheck(run, lacks);
  }

  get lacksAny(): boolean {
    return this.#lacks.all.length > 0;
  }

  /** The dry runs' failures, and the tasks that passed theirs but would be refused later. */
  with(failures: readonly TaskResult[]): TaskResult[] {
    const failed = new Set(failures.map(({ task }) => task.id));
    const hidden = [...this.#lacks.byTask].flatMap(([task, lacked]) => {
      const message = `these credentials may not ${someOf(lacked.map(describePermission))}.`;
      return failed.has(task.id) ? [] : [this.#run.failure(task, message)];
    });
    return [...failures, ...hidden];
  }

  /** All the missing rules, to add to a message, if one of the failures is for want of them. */
  async remedy(failures: readonly TaskResult[]): Promise<string> {
    const { byTask, all, missingNamespaces } = this.#lacks;
    const blocked = new Set([...byTask.keys()].map(({ id }) => id));
    const isDenied = ({ task, outcome }: TaskResult): boolean =>
      blocked.has(task.id) || (outcome?.kind === "refused" && outcome.code === "forbidden");
    if (!this.lacksAny || !failures.some(isDenied)) return "";
    // Making the namespaces once is less than the right to make any.
    const createsThem = all.some(isNamespaceCreation);
    const permissions = minimal(all.filter((each) => !isNamespaceCreation(each) || missingNamespaces.length === 0));
    const first = missingNamespaces.filter((name) => createsThem || all.some(({ namespace }) => namespace === name));
    const { cluster, instance } = this.#run.context;
    const user = await userOf(cluster).catch(() => undefined);
    // Other rules get another name, so that applying them takes nothing away.
    const name = `tercet:${instance}:${hashJson([user ?? "", ...permissions.map(permissionId).sort()]).slice(0, 8)}`;
    const yaml = rbacListYaml(permissions, {
      name,
      subject: subjectFor(user ?? "YOUR-USER"),
      first: first.map(namespaceManifest),
    });
    const lead = `${user ?? "This user"} lacks these rules. An administrator can review them, and add them with kubectl apply:`;
    return `\n${lead}\n${yaml.trimEnd()}`;
  }
}
