import { posix } from "node:path";
import { predict } from "../../diff/index.ts";
import { type Target } from "../../engine/index.ts";
import { APPLICATION_SETS } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  automationOf,
  displayUrl,
  freezeOf,
  keyId,
  keyOf,
  type KubeObject,
  owningSet,
  rollbackOf,
  setPolicy,
  type Settings,
  sourcesOf,
  TercetError,
  trackedBy,
  trackingOf,
  type Undoing,
} from "../../model/index.ts";
import { isSkipped } from "../../policy/index.ts";
import { Scripts } from "../../scripts/index.ts";
import { compared } from "../applications/compared.ts";
import type { CallerAccess } from "../caller-access.ts";
import { maySet } from "../sets/access.ts";

/** What declares an Application, and would write it again. */
export interface Owner extends Pick<Undoing, "owner" | "files"> {
  /** Why it will not write by itself just now, as the end of a sentence. */
  readonly waits?: string;
  /** What it would leave of the edit. Nothing for a deletion, and where its sources cannot be read. */
  readonly restored?: object;
}

/** A broken source only puts the undoing off. */
const orUnreadable = <T>(work: Promise<T>): Promise<T | "unreadable"> =>
  work.catch((error: unknown) => (error instanceof TercetError ? "unreadable" : Promise.reject(error)));

async function trackerOf(
  { backend }: CallerAccess,
  settings: Settings,
  object: object,
): Promise<Application | undefined> {
  const instance = trackedBy(object as KubeObject, trackingOf(settings));
  if (instance === undefined) return undefined;
  const [name = "", namespace = backend.namespace] = instance.split("_").reverse();
  const parent = await backend.application(namespace, name);
  return parent?.metadata.deletionTimestamp ? undefined : parent;
}

/** An object's file where the render knows it, and else the folders of the sources. */
function filesOf(access: CallerAccess, parent: Application, target: Target | undefined): Undoing["files"] {
  if (!access.may("get", parent)) return [];
  const sources = sourcesOf(parent.spec).filter(({ path, chart }) => path ?? chart);
  const file = /^(\S.*\.(?:ya?ml|json|jsonnet))(?::\d+)?$/.exec(target?.origin ?? "")?.[1];
  const holder = sources.find(({ path }) => path && (path === "." || file?.startsWith(posix.join(path, "/"))));
  return (holder && file ? [{ ...holder, path: file }] : sources).map(({ repoURL, path, chart }) => ({
    repoURL: displayUrl(repoURL),
    path: path ?? chart ?? ".",
  }));
}

/** Compares the parent, to see whether Git declares the object, and where. */
function declaredBy(
  access: CallerAccess,
  parent: Application,
  object: object,
  edited?: Application,
): Promise<{ target?: Target; restored?: object } | "unreadable"> {
  const id = keyId(keyOf(object as KubeObject));
  return orUnreadable(
    access.inspect(parent, async (inspection) => {
      const { comparison } = await compared(inspection, { latest: true });
      const target = comparison.targets.find(({ key }) => keyId(key) === id);
      const restored =
        target?.subject && edited && predict(target.subject, edited as unknown as KubeObject, target.ignored).content;
      return { target, restored };
    }),
  );
}

function whyParentWaits(parent: Application): string | undefined {
  if (!automationOf(parent.spec)?.selfHeal) return "with its next sync";
  if (freezeOf(parent)) return "once its own freeze has ended";
  if (isSkipped(parent)) return "once it is no longer paused";
  return rollbackOf(parent) && "once its rollback no longer holds";
}

export async function parentOf(
  access: CallerAccess,
  settings: Settings,
  stored: Application,
  edited: Application | undefined,
): Promise<Owner | undefined> {
  const parent = await trackerOf(access, settings, stored);
  const declared = parent && (await declaredBy(access, parent, stored, edited));
  if (!parent || !declared || (declared !== "unreadable" && !declared.target)) return undefined;
  const { target, restored } = declared === "unreadable" ? {} : declared;
  const { name, namespace = "" } = parent.metadata;
  const owner = { kind: "Application", name, namespace } as const;
  return { owner, files: filesOf(access, parent, target), waits: whyParentWaits(parent), restored };
}

async function filesOfSet(access: CallerAccess, settings: Settings, set: ApplicationSet): Promise<Undoing["files"]> {
  const parent = await trackerOf(access, settings, set);
  const declared = parent && (await declaredBy(access, parent, set));
  return parent && declared ? filesOf(access, parent, declared === "unreadable" ? undefined : declared.target) : [];
}

export async function setOf(
  access: CallerAccess,
  settings: Settings,
  stored: Application,
  edited: Application | undefined,
): Promise<Owner | undefined> {
  const [{ backend }, { namespace = "" }, name] = [access, stored.metadata, owningSet(stored)?.name];
  const found: unknown = name && (await backend.cluster.get({ type: APPLICATION_SETS, namespace, name }));
  const set = found as ApplicationSet | undefined;
  if (!name || !set || set.metadata.deletionTimestamp || (edited && !setPolicy(set, settings).updates))
    return undefined;
  const generation = await orUnreadable(backend.generation(set));
  const all = generation === "unreadable" ? undefined : generation.applications;
  const generated = all?.find(({ application }) => application.metadata.name === stored.metadata.name);
  if (all && !generated) return undefined;
  const read = (generated?.origins ?? []).flatMap(({ repoURL, item }) =>
    repoURL ? { repoURL: displayUrl(repoURL), path: item } : [],
  );
  const files = maySet(access, "get", set) ? [...(await filesOfSet(access, settings, set)), ...read] : [];
  const owner = { kind: "ApplicationSet", name, namespace } as const;
  if (!generated || !edited) return { owner, files };
  const [{ wantedFor }, scripts] = [await import("../../appset/index.ts"), new Scripts()];
  const restored = await wantedFor(scripts, settings, set, generated.application, edited).finally(() =>
    scripts.close(),
  );
  return { owner, files, restored };
}
