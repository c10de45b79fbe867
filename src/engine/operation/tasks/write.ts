import { ApiError, type Cluster, isStatus, type ObjectRef, type WriteOptions } from "../../../cluster/index.ts";
import {
  applyBody,
  applyModeOf,
  creationBody,
  needsCorrectivePatch,
  type Prediction,
  requestOf,
  retirementPatch,
  type Subject,
} from "../../../diff/index.ts";
import type { KubeObject } from "../../../model/index.ts";
import type { Context } from "../../context.ts";
import { requireValid } from "../../compare/warnings/unknown-fields.ts";
import type { Verdict } from "../../compare/verdict.ts";

/** The server has the last word on unknown fields: our schema may be missing, or out of date. */
function validated(subject: Subject, options: WriteOptions): WriteOptions {
  requireValid(subject);
  return subject.validate ? { ...options, fieldValidation: "Strict" } : options;
}

/** A dry run that may not be sent gives the object as it would have been sent. */
export async function create(
  { cluster }: Context,
  ref: ObjectRef,
  subject: Subject,
  given: WriteOptions,
): Promise<KubeObject> {
  const options = validated(subject, given);
  const mode = applyModeOf(subject);
  const body = creationBody(subject, mode);
  if (options.dryRun && (await cluster.whyNoDryRun(ref.type))) return body;
  // A dry run is a plain create, which says AlreadyExists of a valid object where an apply would judge an update.
  const applies = mode === "server" && !options.dryRun;
  return applies ? cluster.patch(ref, "apply", body, options) : cluster.create(ref.type, ref.namespace, body, options);
}

interface Updated {
  /** The server's reply, where it can hold nobody else's change, and so says how the server stores what Git has. */
  readonly stored: KubeObject | undefined;
  readonly latest: KubeObject;
}

/**
 * Writes a prediction and its record. The guard is the object's version, so that nobody's change is lost. `keepsChanging` is
 * for an object whose status changes too often for that: the guard is then its uid and the values that are replaced.
 */
export async function update(
  { cluster }: Context,
  ref: ObjectRef,
  { prediction, decisions }: Verdict,
  { keepsChanging, ...given }: WriteOptions & { readonly keepsChanging: boolean },
): Promise<Updated> {
  const options = validated(prediction.subject, given);
  const patch = (record: boolean): Promise<KubeObject> => {
    const { type, body } = requestOf(prediction, { record, guard: keepsChanging ? "values" : "version" });
    const written = cluster.patch(ref, type, body, options);
    return type === "json" ? written.catch(asConflict) : written;
  };
  const apply = ({ metadata: { uid, resourceVersion } }: KubeObject): Promise<KubeObject> => {
    const body = applyBody(prediction);
    const metadata = { ...body.metadata, ...(keepsChanging ? { uid } : { resourceVersion }) };
    return cluster.patch(ref, "apply", { ...body, metadata }, options);
  };

  const object =
    prediction.mode === "server"
      ? await apply(needsCorrectivePatch(decisions) ? await patch(false) : prediction.live)
      : await patch(true);
  return {
    stored: keepsChanging ? undefined : object,
    latest: await retireOtherRecord(cluster, ref, object, prediction),
  };
}

async function retireOtherRecord(
  cluster: Cluster,
  ref: ObjectRef,
  written: KubeObject,
  prediction: Prediction,
): Promise<KubeObject> {
  let object = written;
  for (let tries = 1; ; tries++) {
    const retirement = retirementPatch(object, prediction);
    if (retirement.length === 0) return object;
    try {
      return await cluster.patch(ref, "json", retirement);
    } catch (error) {
      if (!isStatus(error, 422) || tries === 5) throw error;
      object = (await cluster.get(ref)) ?? object;
    }
  }
}

/** The server reports a failed `test` of a JSON Patch as an invalid request with no cause. */
function asConflict(error: unknown): never {
  throw isStatus(error, 422) && error.causes.length === 0
    ? new ApiError(409, { message: "The object keeps changing." })
    : error;
}
