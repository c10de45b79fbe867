// Ties a request to the plan that its sender has seen.
import { RequestRefused, type Reviewed } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { compare, type Prepared, previewSync } from "../../engine/index.ts";
import { type Application, hashJson, type Operation, shortRevisions, sourcesOf } from "../../model/index.ts";
import { pinnedTo, revisionsOf } from "../../sync/index.ts";
import type { CallerAccess } from "../caller-access.ts";
import { refusing } from "../input.ts";

/** The comparison that an operation would start from. Git is asked for each revision that it leaves open. */
export async function preparedFor(inspection: Inspection, { sync = {} }: Operation): Promise<Prepared> {
  const holder = sourcesOf(sync).length > 0 ? sync : inspection.application.spec;
  const revisions = revisionsOf(sync)?.map((each) => each || undefined);
  const [context, rendered] = [inspection.context(), await inspection.render(pinnedTo(holder, revisions))];
  const inventory = await inspection.inventory(rendered);
  return { context, comparison: await compare(context, rendered, { inventory, syncOptions: sync.syncOptions ?? [] }) };
}

/** Another path or other values may give the same objects to create, so the sources count too, as they are shown. */
export const shownDigest = (access: CallerAccess, application: Application, ofPlan: string): string =>
  hashJson([ofPlan, application.metadata.uid, sourcesOf(access.shown(application).spec)]);

const stale = (why: string): RequestRefused =>
  new RequestRefused("conflict", `The plan has changed since it was reviewed: ${why}. Review it again.`);

/** The operation, bound to the plan that was reviewed, if one was. It throws where that plan is out of date. */
export async function asReviewed(
  access: CallerAccess,
  application: Application,
  operation: Operation,
  reviewed: Reviewed | undefined,
): Promise<Operation> {
  if (!reviewed) return operation;
  if (operation.sync?.manifests)
    throw new RequestRefused("invalid", "A sync of local manifests has no plan to review.");
  const { context, comparison } = await access.inspect(application, (inspection) => preparedFor(inspection, operation));
  const { revisions } = comparison.rendered;
  if (String(revisions) !== String(reviewed.revisions)) throw stale(`the revision is now ${shortRevisions(revisions)}`);
  const seal = await refusing("conflict", () => previewSync(context, comparison, operation).seal());
  if (shownDigest(access, application, seal.value) !== reviewed.digest)
    throw stale("the Application or one of its objects has changed");
  const info = [...(operation.info ?? []), seal];
  // A retry must not move on to a commit that nobody has seen.
  return { ...operation, info, retry: operation.retry && { ...operation.retry, refresh: undefined } };
}
