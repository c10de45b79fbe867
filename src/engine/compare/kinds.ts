import type { Discovery, ResourceType } from "../../cluster/index.ts";
import {
  apiVersionOf,
  didYouMean,
  type FieldSchema,
  type GroupVersionKind,
  gvkOf,
  type KubeObject,
  kindId,
  objectsAt,
  schemaOfCrd,
  stringAt,
  TercetError,
  valueAt,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import type { Context } from "../context.ts";

/** A field that seems to be missing is looked for again, unless that was done this recently. */
const RECHECK_MS = 2000;

/** Discovery that is current enough to say that one of these kinds is not served. */
export async function discoveryFor(
  { cluster, notBefore }: Context,
  kinds: readonly GroupVersionKind[],
): Promise<Discovery> {
  const cached = await cluster.discover({ notBefore });
  return kinds.every((gvk) => cached.find(gvk)) ? cached : cluster.discover({ notBefore: Date.now() });
}

export const servedVersions = (crd: KubeObject | undefined): string[] =>
  objectsAt(crd, "spec", "versions").flatMap((entry) => (entry.served === true && stringAt(entry, "name")) || []);

export function whyUnserved(gvk: GroupVersionKind, discovery: Discovery): string {
  const broken = discovery.brokenGroups.get(gvk.group);
  if (broken) return `the cluster's API ${gvk.group} is not answering: ${broken}`;
  const served = discovery.versionsOf(gvk);
  if (served.length > 0) {
    return `the cluster does not serve ${gvk.kind} as ${apiVersionOf(gvk)}, only in ${served.join(", ")}. Change the manifest's apiVersion, or upgrade the CRD.`;
  }
  const elsewhere = discovery.types.find(({ kind }) => kind === gvk.kind);
  const siblings = discovery.types.filter(({ group }) => group === gvk.group).map(({ kind }) => kind);
  const hint = elsewhere ? ` Did you mean apiVersion: ${apiVersionOf(elsewhere)}?` : didYouMean(gvk.kind, siblings);
  return `the cluster has no kind ${gvk.kind} in ${apiVersionOf(gvk)}.${hint || " Install its CRD, or add the option SkipDryRunOnMissingResource=true if an earlier wave does."}`;
}

const definedSchemas = new WeakMap<KubeObject, Map<string, FieldSchema | undefined>>();

/** The same for the same CRD, so that the verdicts on its objects can be kept. */
function definedSchema(crd: KubeObject, version: string): FieldSchema | undefined {
  const byVersion = definedSchemas.get(crd) ?? new Map<string, FieldSchema | undefined>();
  if (!byVersion.has(version)) definedSchemas.set(crd, byVersion.set(version, schemaOfCrd(crd, version)));
  return byVersion.get(version);
}

/** The schemas of one comparison. The application's own CRD says what the schema will be once the sync has run. */
export class Schemas {
  readonly #context: Context;
  readonly #definitions: ReadonlyMap<string, KubeObject>;
  readonly #known = new Map<string, Promise<FieldSchema | undefined>>();

  constructor(context: Context, definitions: ReadonlyMap<string, KubeObject>) {
    this.#context = context;
    this.#definitions = definitions;
  }

  /** `fresh` asks the server again: its CRD may have just changed. */
  of(object: KubeObject, fresh = false): Promise<FieldSchema | undefined> {
    const gvk = gvkOf(object);
    const id = `${object.apiVersion}/${object.kind}/${fresh}`;
    const schema = this.#known.get(id) ?? this.#load(gvk, fresh);
    this.#known.set(id, schema);
    return schema;
  }

  /** Without a status subresource, `status` is stored like any other field. An Application's is the controller's. */
  async statusIsContent(object: KubeObject): Promise<boolean> {
    const gvk = gvkOf(object);
    if (kindId(gvk) === "argoproj.io/Application") return false;
    const versions = objectsAt(this.#definitions.get(kindId(gvk)), "spec", "versions");
    const own = versions.find(({ name }) => name === gvk.version);
    if (own) return !valueAt(own, "subresources", "status");
    return (await this.#context.cluster.discover()).find(gvk)?.subresources.includes("status") === false;
  }

  async #load(gvk: GroupVersionKind, fresh: boolean): Promise<FieldSchema | undefined> {
    const { cluster, notBefore } = this.#context;
    const crd = this.#definitions.get(kindId(gvk));
    const own = crd && definedSchema(crd, gvk.version);
    if (own) return own;
    const type = (await cluster.discover()).find(gvk);
    if (!type) return undefined;
    const published = await cluster.schemaOf(gvk, { notBefore: fresh ? Date.now() - RECHECK_MS : notBefore });
    return (fresh || !published ? await this.#fromInstalledCrd(type) : undefined) ?? published;
  }

  /** The published schema lags behind a new or changed CRD. */
  async #fromInstalledCrd({ group, version, plural }: ResourceType): Promise<FieldSchema | undefined> {
    const { cluster, live } = this.#context;
    const type = (await cluster.discover()).preferred({
      group: "apiextensions.k8s.io",
      kind: "CustomResourceDefinition",
    });
    if (!type || !group.includes(".")) return undefined;
    const crd = await live.get({ type, namespace: "", name: `${plural}.${group}` }).catch(() => undefined);
    return crd && schemaOfCrd(crd, version);
  }
}

const SERVED_WITHIN_MS = 15_000;

/** The type of a kind that an earlier step of the sync has installed. */
export async function awaitType(context: Context, gvk: GroupVersionKind, signal: AbortSignal): Promise<ResourceType> {
  const deadline = Date.now() + SERVED_WITHIN_MS;
  let discovery = await context.cluster.discover();
  for (let pauseMs = 0; ; pauseMs = 200) {
    const type = discovery.find(gvk);
    if (type) return type;
    if (Date.now() > deadline || signal.aborted) throw new TercetError(whyUnserved(gvk, discovery));
    await sleep(pauseMs, signal);
    discovery = await context.cluster.discover({ notBefore: Date.now() - pauseMs });
  }
}
