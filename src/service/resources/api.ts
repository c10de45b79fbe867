import {
  type ApplicationRef,
  type ItemList,
  type LogEntry,
  type LogQuery,
  RequestRefused,
  type ResourceAction,
  type ResourceQuery,
  type ResourceTree,
} from "../../api/index.ts";
import type { PatchType } from "../../cluster/index.ts";
import { type KubeObject, setting, stringifyJson } from "../../model/index.ts";
import { patched, update } from "../applications/editing.ts";
import { type CallerAccess, denied } from "../caller-access.ts";
import { eventListOf } from "../events.ts";
import { parsePatch } from "../input.ts";
import type { ActionParameters } from "./actions/action.ts";
import { actionsOf, ownActionsOf, runAction } from "./actions/actions.ts";
import { logsOf } from "./logs.ts";
import { changingTrees, shownTree } from "./nodes.ts";
import { deleteResource, eventsIn, getResource, patchResource } from "./resources.ts";
import { keyIn, outsideTree, type Tree, withTree } from "./tree.ts";

/** What a caller can ask of an application's objects. Each method checks the caller's rights, and masks what it gives. */
export class ResourcesApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async tree(ref: ApplicationRef): Promise<ResourceTree> {
    return withTree(this.#access, await this.#access.find(ref), shownTree);
  }

  /** The tree, and again after each change. It ends once the caller may not see the application. */
  async watchTree(ref: ApplicationRef, signal: AbortSignal): Promise<AsyncIterable<ResourceTree>> {
    return changingTrees(await this.tree(ref), () => this.tree(ref), signal);
  }

  /** Of one object of the tree, or with no query, of the Application. */
  async events(
    ref: ApplicationRef,
    query: { resourceName?: string; resourceNamespace?: string; resourceUID?: string } = {},
  ): Promise<ItemList<KubeObject>> {
    const { resourceName, resourceNamespace, resourceUID } = query;
    const application = await this.#access.find(ref);
    if (!resourceName && !resourceUID) {
      return this.#access.withAllowedLogs(application, await eventListOf(this.#access.backend.cluster, application));
    }
    return withTree(this.#access, application, async (tree) => {
      const objects = tree.objects.filter(({ metadata: { uid, name, namespace } }) =>
        resourceUID
          ? uid === resourceUID
          : name === resourceName && (!resourceNamespace || namespace === resourceNamespace),
      );
      if (objects.length === 0) throw outsideTree(tree, resourceName || `The object ${resourceUID}`);
      const lists = await Promise.all(objects.map((object) => eventsIn(tree, object)));
      return { metadata: { ...lists[0]?.metadata }, items: lists.flatMap(({ items }) => items) };
    });
  }

  /** Ends with an empty entry that has `last`, or once the caller has lost the right to read. */
  async logs(ref: ApplicationRef, query: LogQuery, signal: AbortSignal): Promise<AsyncIterable<LogEntry>> {
    const access = this.#access;
    const application = await access.find(ref);
    let latest = application;
    const check = (): void => {
      if (!access.may("get", latest) || !access.may("get", latest, "logs")) throw denied();
    };
    check();
    // The application may move to a project whose logs the caller may not read.
    if (access.backend.shared)
      await access.backend.subscribe((_key, changed) => {
        if (changed && changed.metadata.uid === application.metadata.uid) latest = changed;
      }, signal);
    return logsOf((use) => withTree(access, application, use), query, { signal, check });
  }

  async get(ref: ApplicationRef, query: ResourceQuery): Promise<{ manifest: string }> {
    return withTree(this.#access, await this.#access.find(ref), (tree) => getResource(tree, query));
  }

  patch(
    ref: ApplicationRef,
    query: ResourceQuery,
    patch: string,
    type: Exclude<PatchType, "apply">,
  ): Promise<{ manifest: string }> {
    return this.#write(ref, query, "update", (tree) => patchResource(tree, query, type, parsePatch(patch, type)));
  }

  delete(
    ref: ApplicationRef,
    query: ResourceQuery,
    options: { force?: boolean; orphan?: boolean } = {},
  ): Promise<void> {
    return this.#write(ref, query, "delete", (tree) => deleteResource(tree, query, options));
  }

  async actions(ref: ApplicationRef, query: ResourceQuery): Promise<{ actions: ResourceAction[] }> {
    const application = await this.#access.find(ref);
    const own = ownActionsOf(application, query);
    if (own) return { actions: [...own.keys()].map((name) => ({ name, disabled: false })) };
    return withTree(this.#access, application, async (tree) => ({ actions: await actionsOf(tree, query) }));
  }

  async runAction(
    ref: ApplicationRef,
    query: ResourceQuery,
    name: string,
    parameters: ActionParameters = {},
  ): Promise<void> {
    const { group, kind } = keyIn(query);
    const application = await this.#access.find(ref, `action/${group}/${kind}/${name}`);
    const own = ownActionsOf(application, query)?.get(name);
    if (own && "patch" in own) {
      await this.#access.find(ref);
      await update(this.#access, ref, (shown) => patched(shown, stringifyJson(own.patch), "merge"));
    } else {
      const run = (tree: Tree): ReturnType<typeof runAction> => runAction(tree, query, name, parameters);
      const touched = await withTree(this.#access, application, run, { writes: true });
      await this.#access.note(application, { kind: "action", message: name, ...touched });
    }
  }

  /** The right to change an Application extends to its objects only where argocd-cm says so. */
  async #write<T>(
    ref: ApplicationRef,
    query: ResourceQuery,
    verb: string,
    write: (tree: Tree) => Promise<T>,
  ): Promise<T> {
    const { group, kind, namespace, name } = keyIn(query);
    const { settings } = await this.#access.backend.home();
    const inherits = !setting(settings.data, "server.rbac.disableApplicationFineGrainedRBACInheritance");
    const application = await this.#access
      .find(ref, `${verb}/${group}/${kind}/${namespace}/${name}`)
      .catch((error: unknown) => {
        if (inherits && error instanceof RequestRefused) return this.#access.find(ref, verb);
        throw error;
      });
    const result = await withTree(this.#access, application, write, { writes: true });
    const touched = { [verb === "delete" ? "deleted" : "changed"]: [{ group, kind, namespace, name }] };
    await this.#access.note(application, { kind: "action", message: verb, ...touched });
    return result;
  }
}
