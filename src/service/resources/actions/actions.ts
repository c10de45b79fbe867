import { RequestRefused, type ResourceAction, type ResourceQuery } from "../../../api/index.ts";
import {
  type Application,
  customActionsOf,
  keyId,
  keyOf,
  keyOfStatus,
  kindId,
  type KubeObject,
  type ObjectKey,
  type Settings,
  TercetError,
  timestamp,
} from "../../../model/index.ts";
import { createResource, liveObject, patchWithStatus, writableIn } from "../resources.ts";
import { keyIn, type Tree } from "../tree.ts";
import type { ActionParameters, Effect } from "./action.ts";
import { BUILT_IN_RIGHTS, builtInActionsOf } from "./built-in.ts";
import { discoveredActions, effectsOf } from "./lua-results.ts";

/** Runs one of argocd-cm's scripts, and turns its failure into a refusal that names it. */
async function fromScript<T>({ mask }: Tree, subject: string, run: () => Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    throw new RequestRefused("invalid", `${subject} in argocd-cm failed: ${mask.text(error.message)}`);
  }
}

/** A discovery script replaces the built-in list, unless `mergeBuiltinActions` is set. */
export async function actionsOf(tree: Tree, query: ResourceQuery): Promise<ResourceAction[]> {
  const { settings, scripts } = tree.context;
  const object = await liveObject(tree, query);
  const { discovery, mergeBuiltIn } = customActionsOf(settings, keyOf(object));
  const builtIn = builtInActionsOf(object).map(({ name, displayName, iconClass, params, isDisabled }) => ({
    name,
    displayName,
    iconClass,
    params,
    disabled: isDisabled?.(object) ?? false,
  }));
  if (!discovery) return builtIn;
  const table = await fromScript(tree, `The discovery.lua for ${object.kind}`, () =>
    scripts.luaAction(discovery, object, {}, settings.limits),
  );
  const discovered = discoveredActions(table);
  const kept = mergeBuiltIn ? builtIn.filter(({ name }) => !discovered.some((each) => each.name === name)) : [];
  return [...discovered, ...kept].sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function effectsOfAction(
  tree: Tree,
  object: KubeObject,
  name: string,
  parameters: ActionParameters,
): Promise<Effect[]> {
  const { settings, scripts, clock } = tree.context;
  const { definitions } = customActionsOf(settings, keyOf(object));
  const script = definitions.get(name);
  if (script !== undefined) {
    return fromScript(tree, `The action "${name}"`, async () =>
      effectsOf(object, await scripts.luaAction(script, object, parameters, settings.limits)),
    );
  }
  const builtIn = builtInActionsOf(object);
  const action = builtIn.find((each) => each.name === name);
  if (action) return [action.run({ object, parameters, now: timestamp(clock.now()) })];
  const known = [...new Set([...definitions.keys(), ...builtIn.map((each) => each.name)])].join(", ") || "none";
  throw new RequestRefused("invalid", `A ${object.kind} has no action "${name}". It has: ${known}.`);
}

/** Nothing is written unless the project allows every effect, and the cluster would take every new object. */
export async function runAction(
  tree: Tree,
  query: ResourceQuery,
  name: string,
  parameters: ActionParameters,
): Promise<Record<"created" | "changed", ObjectKey[]>> {
  const object = await liveObject(tree, query);
  const effects = await effectsOfAction(tree, object, name, parameters);
  const namespace = object.metadata.namespace ?? tree.context.application.spec.destination.namespace ?? "";
  for (const effect of effects) {
    if ("create" in effect) await createResource(tree, effect.create, { namespace, dryRun: true });
    else writableIn(tree, query);
  }
  const created: ObjectKey[] = [];
  for (const effect of effects) {
    if ("create" in effect) created.push(await createResource(tree, effect.create, { namespace }));
    else await patchWithStatus(tree, query, effect.patch);
  }
  return { created, changed: created.length < effects.length ? [keyOf(object)] : [] };
}

/** The argocd CLI offers the actions of an Application among those of its objects. Only the built-in ones apply to it. */
export function ownActionsOf(application: Application, query: ResourceQuery): Map<string, Effect> | undefined {
  const object = { ...application, apiVersion: "argoproj.io/v1alpha1", kind: "Application" } as unknown as KubeObject;
  if (keyId(keyIn(query)) !== keyId(keyOf(object))) return undefined;
  const call = { object, parameters: {}, now: "" };
  return new Map(builtInActionsOf(object).map((action) => [action.name, action.run(call)]));
}

/** Every action that the application's kinds may have, as the policy names it. */
export const actionRightsOf = (application: Application, settings: Settings): string[] => [
  ...BUILT_IN_RIGHTS,
  ...[...new Map((application.status?.resources ?? []).map(keyOfStatus).map((key) => [kindId(key), key]))].flatMap(
    ([id, key]) => [...customActionsOf(settings, key).definitions.keys()].map((name) => `action/${id}/${name}`),
  ),
];
