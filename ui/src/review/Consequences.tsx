import type { ReactNode } from "react";
import type { DeletedObject, DeletionView, PlanView, TaskView } from "../api/types.ts";
import { Listed } from "../kit/Listed.tsx";
import { Notice } from "../kit/States.tsx";
import type { Tone } from "../kit/Status.tsx";
import { counted } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { childLines, hookLines, objectLines, warningLines } from "./lines.ts";

interface CountedProps {
  tone: Tone;
  noun: string;
  fate: string;
  lines: readonly string[];
}

const Counted = ({ tone, noun, fate, lines }: CountedProps): ReactNode => (
  <Listed tone={tone} title={`${counted(lines.length, noun)} ${fate}:`} lines={lines} />
);

const FATES: readonly (readonly [DeletedObject["action"], Tone, string])[] = [
  ["delete", "bad", "will be deleted"],
  ["confirm", "warn", "will be deleted once that is confirmed"],
  ["keep", "quiet", "will be kept"],
];

/** What goes and what stays, of an application and of those below it. */
export function DeletionConsequences({ view }: { view: Partial<DeletionView> }): ReactNode {
  return (
    <>
      <Counted tone="bad" noun="application" fate="will be deleted too" lines={childLines(view)} />
      {FATES.map(([action, tone, fate]) => (
        <Counted key={action} tone={tone} noun="object" fate={fate} lines={objectLines(view, action)} />
      ))}
      <Counted tone="quiet" noun="hook" fate="will run" lines={hookLines(view)} />
      {warningLines(view).map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </>
  );
}

const withWhy = (objects: PlanView["leftOut"] = []): string[] =>
  objects.map((each) => `${objectName(each)}: ${each.why}`);

/** What to know of a plan before agreeing to it. `prunes` are those of its tasks that will delete. */
export function PlanConsequences({ plan, prunes }: { plan: PlanView; prunes: readonly TaskView[] }): ReactNode {
  const { refused, message, failures, replaced = [], leftOut = [], children, needsConfirmation } = plan;
  if (refused) {
    return (
      <Notice tone="bad" title="This sync would not start.">
        {message}
      </Notice>
    );
  }
  const doomed = prunes.map((task) => `${objectName(task)}${task.message ? `: ${task.message}` : ""}`);
  return (
    <>
      <Listed tone="bad" title="The sync will fail:" lines={withWhy(failures)} />
      <Counted tone="bad" noun="object" fate="will be deleted from the cluster" lines={doomed} />
      <DeletionConsequences view={{ children }} />
      <Counted tone="bad" noun="object" fate="will be deleted and created again" lines={replaced.map(objectName)} />
      <Listed
        tone="warn"
        title={`The sync leaves out ${counted(leftOut.length, "object")}:`}
        lines={withWhy(leftOut)}
      />
      {needsConfirmation && (
        <Notice tone="warn" title="The sync will wait for your confirmation.">
          {message}
        </Notice>
      )}
    </>
  );
}
