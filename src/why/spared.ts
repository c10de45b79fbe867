import type { NextStep } from "../api/index.ts";
import { ANNOTATION, isNamespace, type ObjectKey, type ResourceBlocker, toYaml } from "../model/index.ts";
import type { Answer, Facts } from "./facts.ts";
import { appCommand, waitStep } from "./words.ts";

/** The name of a role may hold what a shell would read. */
const quoted = (word: string): string => (/^[\w.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const ignoring = (text: string): NextStep => ({
  text: `${text}, or annotate it so that it no longer counts.`,
  snippet: toYaml({ metadata: { annotations: { [ANNOTATION.compareOptions]: "IgnoreExtraneous" } } }),
});

type Advice = { state: Answer["state"]; next: NextStep };

/** What to do about an object that has left Git, and that no sync prunes just now. */
export function adviceOn(facts: Facts, key: ObjectKey, cause: ResourceBlocker["cause"]): Advice {
  const problem = (next: NextStep): Advice => ({ state: "problem", next });
  const working = (text: string): Advice => ({ state: "working", next: { ...waitStep(facts), text } });
  switch (cause) {
    case "handover":
      return working("Leave it. Sync the application that declares it, unless that syncs by itself.");
    case "frozen":
      return working("Leave it until its freeze has ended. It can be pruned then.");
    case "rollout":
      return working("Leave it until the rollout has ended. It can be pruned once no pod uses it.");
    case "terminating":
      return working("Wait for it. If it stays, look at the controller that its finalizer names.");
    case "slip":
      return problem({
        text: "Correct the slip in Git. If the object is meant to go, remove what is misspelt or unread.",
      });
    case "contents":
      return problem(ignoring("Put it back in Git, move out what it holds"));
    case "forbidden":
      return problem({ text: "Have the project and the cluster's Secret permit it again, or delete it by hand." });
    case "unseen":
      return problem({ text: "Restore the controller's access to it, or put it back in Git." });
    case "uncertain": {
      const resource = `${key.group}:${key.kind}:${key.namespace && `${key.namespace}/`}${key.name}`;
      return problem({
        text: "Check that it may go, and then prune it by name.",
        command: appCommand(facts, "sync", `--prune --resource ${quoted(resource)}`),
        action: "prune",
      });
    }
    default:
      // Deleting a Namespace by hand would take along whatever Git still has in it.
      return problem(ignoring(isNamespace(key) ? "Put it back in Git" : "Delete it by hand, put it back in Git"));
  }
}
