import { childrenAmong, type Peers } from "../../engine/index.ts";
import { describeFreeze, FINALIZER, freezeOf, yieldsToConfirmation } from "../../model/index.ts";
import { dutiesOf } from "../../policy/index.ts";
import { hooksOf, previewDeletion, Session, type SharedClients } from "../../service/index.ts";
import { isOwnSet, setSubjectsOf, subjectsOf } from "./children.ts";
import { applicationOf, type Subject } from "./family.ts";
import { entryOf, type PlanResult } from "./result.ts";

/** What goes with an Application that its parent deletes. The finalizers in the cluster decide, not those in Git. */
export async function planRemoval(
  clients: SharedClients,
  subject: Subject,
  peerRevisions: Peers["revisionsOf"],
): Promise<PlanResult> {
  const application = applicationOf(subject);
  const { name: parent, automatic = false, awaits } = subject.parent ?? {};
  const { cascade, hooks = false } = dutiesOf(application) ?? {};
  const inspection = Session.on(clients, application, peerRevisions).inspection();
  const { context, comparison, resources, warnings } = await previewDeletion(inspection, { cascade, hooks });
  const changes = resources.map((each) => (yieldsToConfirmation(each) ? { ...each, needsConfirmation: true } : each));
  const freeze = freezeOf(application);
  const sync = [
    ...(freeze ? [`It is ${describeFreeze(freeze)}, so this waits until that has ended.`] : []),
    automatic
      ? `${parent} would delete it by itself.`
      : `It would stay until ${awaits ?? `someone has ${parent} delete it`}.`,
    cascade
      ? `Its finalizer deletes its objects too${resources.some(({ blocker }) => blocker) ? ", except as noted" : ""}.`
      : `Its objects would stay, unmanaged: it lacks the finalizer ${FINALIZER.resources}.`,
  ].join(" ");
  const extras = comparison.extras.map(({ live }) => live);
  const unwanted = childrenAmong(extras, context, clients.home);
  const { name } = application.metadata;
  return {
    planned: entryOf(subject, {
      automatic,
      sync,
      changes,
      hooks: hooksOf(comparison, undefined, "deletion"),
      warnings,
    }),
    children: subjectsOf({ parent: name, applies: false, prunes: automatic, wanted: [], unwanted, changes }),
    sets: setSubjectsOf({
      parent: name,
      applies: false,
      prunes: automatic,
      wanted: [],
      unwanted: extras.filter((each) => isOwnSet(each, context, clients.home)),
      changes,
    }),
  };
}
