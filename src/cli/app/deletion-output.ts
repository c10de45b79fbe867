import type { DeletedObject, DeletionView } from "../../api/index.ts";
import { describeKey, printable } from "../../model/index.ts";

const LISTED = 30;
/** Deleting these loses data, so they are never among the ones left unlisted. */
const WEIGHTY = ["Namespace", "PersistentVolumeClaim", "PersistentVolume", "StatefulSet", "Application"];

const isWeighty = ({ kind }: DeletedObject): boolean => WEIGHTY.includes(kind);

function objectLines({ resources }: DeletionView, action: DeletedObject["action"]): string[] {
  const all = resources
    .filter((each) => each.action === action)
    .sort((a, b) => Number(isWeighty(b)) - Number(isWeighty(a)));
  const shown = all.filter((each, index) => index < LISTED || isWeighty(each) || each.blocker);
  return [
    ...shown.map((each) => `${describeKey(each)}${each.blocker ? `: ${each.blocker.why}` : ""}`),
    ...(all.length > shown.length ? [`and ${all.length - shown.length} more`] : []),
  ];
}

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`  ${title}:`, ...lines.map((line) => `    ${line}`)] : [];

/** `head` is the subject of the first sentence. */
export const deletionLines = (head: string, view: DeletionView): string[] =>
  [
    view.resources.length + view.hooks.length > 0 ? head : `${head} deletes no object: it has none.`,
    ...section("deletes", objectLines(view, "delete")),
    ...section("deletes once that is confirmed", objectLines(view, "confirm")),
    ...section("keeps", objectLines(view, "keep")),
    ...section(
      "runs",
      view.hooks.map((hook) => `${hook.phase} hook ${describeKey(hook)}`),
    ),
    ...view.warnings.map((warning) => `warning: ${warning}`),
  ].map(printable);
