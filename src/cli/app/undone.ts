import { type ApplicationRef, type EditCheck, type EditCheckRequest, RequestRefused } from "../../api/index.ts";
import { TercetError } from "../../model/index.ts";
import type { Client } from "../client/calls.ts";
import { warn } from "../output/terminal.ts";

/** Refuses an edit or a deletion that a parent or a set is about to undo, and warns of one that it will undo later. */
export async function refuseIfUndone(
  { applications }: Client,
  ref: ApplicationRef,
  request: EditCheckRequest,
  { force }: { readonly force?: boolean },
): Promise<void> {
  if (force) return;
  const { undone } = await applications.checkEdit(ref, request).catch((error: unknown): EditCheck => {
    if (!(error instanceof TercetError)) throw error;
    // The edit itself will say why it is refused. Anything else must not keep anyone from mending an application.
    if (!(error instanceof RequestRefused))
      warn(`Could not find out whether a parent or a set will undo this: ${error.message}`);
    return {};
  });
  if (undone?.when === "later") warn(undone.message);
  if (undone?.when !== "now") return;
  const name = ref.appNamespace ? `${ref.name} -N ${ref.appNamespace}` : ref.name;
  const meanwhile = request.delete ? "" : `\nTo stop automation for a while: tercet app freeze ${name} --reason TEXT`;
  throw new TercetError(`${undone.message}${meanwhile}\nNothing was changed. --force does it all the same.`);
}
