import { isStatus } from "../../cluster/index.ts";
import { contentOf, type Copy, holdsCopies, pack, sizeOf, storeCopies } from "../../home/index.ts";
import {
  describeKey,
  isRefusedFor,
  keyOf,
  type KubeObject,
  overLimit,
  stateOf,
  withoutManagedFields,
  withoutStop,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import type { Context } from "../context.ts";
import { isTransient, persist } from "../live/persist.ts";
import { contentsToSave } from "./contents.ts";

/** The server's own words may quote the Secret. */
function causeOf(error: unknown, namespace: string): string {
  // An outage is waited out, where a refusal would last.
  if (!isStatus(error) || (isTransient(error) && !isRefusedFor(error, "webhook-down"))) throw error;
  if (error.code === 404) return `the home namespace ${namespace} does not exist`;
  return error.code === 403
    ? `a Secret may not be created in the home namespace ${namespace}. Check the role, and any quota`
    : `the cluster refuses the Secret in the home namespace ${namespace} (${error.code} ${error.reason})`;
}

/** Saves the objects of one attempt before they are deleted. */
export class Saver {
  readonly #context: Context;
  readonly #cause: "prune" | "cascade";
  readonly #signal: AbortSignal;
  /** The contents that are saved, or of which it has been said that they are not. */
  readonly #settled = new Set<string>();
  #bytes = 0;
  #gathering: { readonly copies: Copy[]; readonly written: Promise<void> } | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(context: Context, cause: "prune" | "cascade", signal: AbortSignal) {
    this.#context = context;
    this.#cause = cause;
    this.#signal = signal;
  }

  /** Resolves once these may be deleted. It throws while the home cluster is away. */
  save(objects: readonly KubeObject[]): Promise<void> {
    return this.#add(objects.map((object) => ({ object })));
  }

  /** The same for what deleting a Namespace would take with it. */
  async saveContents(namespace: string, contents: readonly KubeObject[]): Promise<void> {
    const { objects, unread } = await contentsToSave(this.#context, namespace, contents);
    if (unread.length > 0) this.#tell(`the ${someOf(unread)} in the Namespace ${namespace}`, "they may not be listed");
    await this.#add(objects.map((object) => ({ object, contained: true })));
  }

  /** Those that come during a write share the next one. */
  async #add(copies: readonly Copy[]): Promise<void> {
    const open = copies.filter(
      ({ object }) =>
        !object.metadata.deletionTimestamp && !holdsCopies(object) && !this.#settled.has(contentOf(object)),
    );
    if (open.length === 0) return;
    if (!this.#gathering) {
      const batch: Copy[] = [];
      const written = this.#last.then(() => {
        this.#gathering = undefined;
        return this.#write(batch);
      });
      [this.#gathering, this.#last] = [{ copies: batch, written }, written.catch(() => {})];
    }
    for (const copy of open) this.#gathering.copies.push({ ...copy, object: withoutManagedFields(copy.object) });
    await this.#gathering.written;
  }

  async #write(copies: readonly Copy[]): Promise<void> {
    const { application, server, clock, copies: keeper } = this.#context;
    if (!keeper) return;
    const { metadata, spec } = application;
    const origin = {
      name: metadata.name,
      namespace: metadata.namespace || keeper.namespace,
      uid: metadata.uid,
      project: spec.project || "default",
      destination: { server, namespace: spec.destination.namespace },
      cluster: spec.destination.name,
    };
    const activity = this.#cause === "cascade" ? stateOf(application).activity?.log : undefined;
    const bundle = { origin, cause: this.#cause, at: new Date(clock.now()).toISOString(), activity, copies };
    for await (const part of pack(bundle)) {
      const why = part.secret ? await this.#store(keeper, part.secret) : "it is too large for a Secret";
      if (why) this.#tell(someOf(part.copies.map(({ object }) => describeKey(keyOf(object)))), why);
      for (const { object } of part.copies) this.#settled.add(contentOf(object));
    }
  }

  /** Gives why not, if the Secret cannot be stored. */
  async #store(keeper: NonNullable<Context["copies"]>, secret: KubeObject): Promise<string | undefined> {
    const [{ limits }, bytes] = [this.#context.settings, this.#bytes + sizeOf(secret)];
    const passed = (["copyBytes", "allCopiesBytes"] as const).find((name) => bytes > limits[name]);
    if (passed) return withoutStop(overLimit("the size of the copies", limits, passed).message);
    try {
      await persist(() => storeCopies(keeper.cluster, keeper.namespace, secret), this.#signal);
    } catch (error) {
      return causeOf(error, keeper.namespace);
    }
    this.#bytes = bytes;
    await keeper.onSaved();
    return undefined;
  }

  #tell(what: string, why: string): void {
    this.#context.copies?.onUnsaved(`No copy of ${what} is saved for "tercet app restore": ${why}.`);
  }
}
