import { type ApplicationRef, type Confirmation, type ConfirmRequest, RequestRefused } from "../../api/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  ANNOTATION,
  type Application,
  hashJson,
  keyId,
  keyOfStatus,
  type ObjectKey,
  readWait,
  stateOf,
  TercetError,
  timestamp,
} from "../../model/index.ts";
import { type CallerAccess, denied } from "../caller-access.ts";
import { withoutCredentials, withoutSecretValues } from "../redact.ts";
import { compared } from "./compared.ts";
import { childrenOf, deletionOf, effectsOf, uidsOf } from "./deletion.ts";
import { planOf } from "./plan.ts";

/** When the deletion, the sync or automation's question began. */
function askedSince(application: Application): string | undefined {
  const { metadata, status, operation } = application;
  return (
    metadata.deletionTimestamp ?? (operation ? status?.operationState?.startedAt : stateOf(application).awaiting?.since)
  );
}

function questionOf({ metadata, status, operation }: Application): string | undefined {
  const said = (wanted: string): string | undefined => status?.conditions?.find(({ type }) => type === wanted)?.message;
  const ofPrunes = operation ? status?.operationState?.message : said("PruneConfirmationWarning");
  const wait = readWait(metadata.deletionTimestamp ? said("DeletionWarning") : ofPrunes);
  return wait?.kind === "confirmation" ? wait.question : undefined;
}

function heldPrunesOf(access: CallerAccess, application: Application): readonly ObjectKey[] {
  if (!application.operation)
    return application.status?.resources?.filter((each) => each.requiresDeletionConfirmation).map(keyOfStatus) ?? [];
  // One approval serves the whole sync, so the prunes of later waves count too.
  const tasks = planOf(application, access.backend.syncView(application)).waves.flatMap((wave) => wave.tasks);
  return tasks.filter(({ action, outcome }) => action === "prune" && !outcome);
}

/** What cannot be looked into must still be possible to confirm. */
function orNothing(error: unknown): undefined {
  if (!(error instanceof TercetError)) throw error;
}

async function doomedOf(
  access: CallerAccess,
  application: Application,
): Promise<Pick<Confirmation, "objects" | "children">> {
  if (application.metadata.deletionTimestamp) {
    const { resources = [], children = [] } = (await deletionOf(access, application, true).catch(orNothing)) ?? {};
    return { objects: resources.filter(({ action }) => action !== "keep").map(keyOfStatus), children };
  }
  const objects = heldPrunesOf(access, application).map(keyOfStatus);
  if (!objects.some(({ group }) => group === APPLICATIONS.group)) return { objects, children: [] };
  const found = await access.inspect(application, (inspection) => compared(inspection, {})).catch(orNothing);
  const { children } = await childrenOf(access, application, found ? uidsOf(found.comparison, objects) : []);
  return { objects, children };
}

/** What a confirmation would let go now. */
export async function confirmationOf(access: CallerAccess, application: Application): Promise<Confirmation> {
  const question = withoutCredentials(questionOf(withoutSecretValues(application)));
  const { objects, children } = question ? await doomedOf(access, application) : { objects: [], children: [] };
  const asked = [application.metadata.uid, askedSince(application), stateOf(application).awaiting?.id, question];
  const digest = hashJson([asked.map((each) => each ?? ""), objects.map(keyId).sort(), children.map(effectsOf)]);
  return { question, objects, children, digest };
}

/** An approval counts for what began before it, by the controller's clock. In Argo CD it is an edit, so it takes `update` too. */
export function confirm(access: CallerAccess, ref: ApplicationRef, { digest }: ConfirmRequest): Promise<Application> {
  return access.change(
    ref,
    "update",
    async (latest) => {
      const { metadata } = latest;
      if (!["get", metadata.deletionTimestamp ? "delete" : "sync"].every((action) => access.may(action, latest)))
        throw denied();
      if (digest && digest !== (await confirmationOf(access, latest)).digest)
        throw new RequestRefused("conflict", "What waits has changed since it was reviewed. Review it again.");
      const since = askedSince(latest);
      if (!since)
        throw new RequestRefused("state", `${metadata.name} has no prune or deletion that waits to be confirmed.`);
      const approvedAt = timestamp(Math.max(Date.now(), Date.parse(since)));
      return { metadata: { annotations: { [ANNOTATION.deletionApproved]: approvedAt } } };
    },
    { kind: "action", message: "confirm-deletion" },
  );
}
