import type { Application } from "../api/types.ts";
import { isSame } from "../text/changes.ts";
import { readDraft, valueAt } from "./draft.ts";
import { editableOf, withSuggestion } from "./edit.ts";

/** Other snippets are for an object's manifest, or for the settings. */
export function isForSpec(snippet: string | undefined): snippet is string {
  const keys = Object.keys(readDraft(snippet ?? "") ?? {});
  return keys.length > 0 && keys.every((key) => key === "ignoreDifferences" || key === "syncPolicy");
}

export const suggestedFor = (app: Application, snippet: string): object => ({
  ...editableOf(app),
  spec: withSuggestion(app.spec, readDraft(snippet)),
});

const EFFECTS = {
  prune: "Automated sync then deletes what has left Git, now and later.",
  selfHeal: "Automated sync then undoes changes in the cluster, now and later.",
  allowEmpty: "Automated sync may then delete every object of the application.",
};

const MOVED =
  "Automated sync applies this at once, with no plan to review, and deletes the objects that it no longer has.";

function isOn(holder: object, name: string): boolean {
  const automated = valueAt(holder, ["spec", "syncPolicy", "automated"]);
  return valueAt(automated, [name]) === true && valueAt(automated, ["enabled"]) !== false;
}

/** What automation will do once the edit is saved, and did not do before. */
export function effectsOf(app: Application, edited: object): string[] {
  const moves = ["source", "sources", "destination"].some(
    (part) => !isSame(valueAt(app, ["spec", part]), valueAt(edited, ["spec", part])),
  );
  return [
    ...Object.entries(EFFECTS).flatMap(([name, effect]) => (isOn(edited, name) && !isOn(app, name) ? effect : [])),
    ...(moves && isOn(edited, "prune") ? [MOVED] : []),
  ];
}
