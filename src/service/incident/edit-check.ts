import { type ApplicationRef, type EditCheck, type EditCheckRequest, RequestRefused } from "../../api/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  type Application,
  freezeOf,
  type KubeObject,
  owningSet,
  printable,
  trackedBy,
  trackingOf,
  type Undoing,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { editOf, wantedFrom } from "../applications/editing.ts";
import type { CallerAccess } from "../caller-access.ts";
import { type Owner, parentOf, setOf } from "./owners.ts";
import { undoneFields } from "./undone-fields.ts";

/** The Application after the edit, as the server would store it: a parent goes by who manages each field. */
async function afterEdit(access: CallerAccess, stored: Application, given: object): Promise<Application> {
  const { name, namespace = "" } = stored.metadata;
  const patch = editOf(wantedFrom(access, stored, () => given));
  const edited: unknown = await access.backend.cluster.patch({ type: APPLICATIONS, namespace, name }, "json", patch, {
    dryRun: true,
  });
  return edited as Application;
}

function messageOf(name: string, { owner, files, waits }: Owner, effect: string): string {
  const places = files.map(({ path, repoURL }) => `${path} in ${repoURL}`).join(", or ");
  const fix = places || `what the ${owner.kind} ${owner.name} declares`;
  const when = waits ? ` ${waits}` : "";
  return printable(`${name} belongs to the ${owner.kind} ${owner.name}, which will ${effect}${when}. Change ${fix}.`);
}

/** Whether the application's parent or set would undo an edit, or create it again after a deletion. It writes nothing. */
export async function checkEdit(
  access: CallerAccess,
  ref: ApplicationRef,
  { application: given, delete: deletes = false }: EditCheckRequest,
): Promise<EditCheck> {
  if (deletes === (given !== undefined))
    throw new RequestRefused("invalid", "Give either the edited application, or delete.");
  await access.find(ref);
  const stored = await access.find(ref, deletes ? "delete" : "update");
  // It goes anyway, and this may be how someone lets go of a deletion that is stuck.
  if (stored.metadata.deletionTimestamp) return {};
  const { settings } = await access.backend.home();
  if (!owningSet(stored) && trackedBy(stored as unknown as KubeObject, trackingOf(settings)) === undefined) return {};
  const edited = given && (await afterEdit(access, stored, given));
  const found = await Promise.all([setOf, parentOf].map((ownerOf) => ownerOf(access, settings, stored, edited)));
  const all = found.flatMap((each): Undoing[] => {
    const fields = edited && each ? undoneFields(stored, edited, each.restored ?? stored) : [];
    if (!each || (edited && fields.length === 0)) return [];
    const waits = each.waits ?? (edited && freezeOf(stored) && "once the freeze has ended");
    const what = each.restored
      ? `put back ${someOf(fields)}`
      : "undo whatever differs from its sources, once they can be read";
    const message = messageOf(stored.metadata.name, { ...each, waits }, edited ? what : "create it again");
    const { owner, files, restored } = each;
    return [{ owner, when: waits ? "later" : "now", fields: restored ? fields : [], files, message }];
  });
  const { owner, files = [] } = found.find(Boolean) ?? {};
  return { undone: all.find(({ when }) => when === "now") ?? all[0], declared: owner && { owner, files } };
}
