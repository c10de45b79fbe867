import { isUnderWay } from "../application/spec.ts";
import type { Application, OperationState } from "../application/types.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { type Filled, form, readForm, writeForm } from "./forms.ts";
import { withoutCutNote } from "./operation.ts";

/** What a sync or a deletion waits for. */
export type Wait =
  /** `more` counts the objects that are not named. */
  | {
      readonly kind: "wave";
      readonly phase: string;
      readonly wave: number;
      readonly objects: readonly ObjectWait[];
      readonly more: number;
    }
  | { readonly kind: "confirmation"; readonly question: string; readonly how: string }
  /** Argo CD tells of its next try in its own words, which count as part of the failure. */
  | { readonly kind: "retry"; readonly failure: string; readonly next?: NextTry }
  | { readonly kind: "window"; readonly window: ClosedWindow }
  | { readonly kind: "application"; readonly name: string; readonly state: DependencyState }
  | Filled<typeof OTHER_WAITS>;

export interface ObjectWait {
  readonly for: "health" | "hook" | "deletion";
  readonly kind: string;
  readonly name: string;
  /** The pod that `why` speaks of, where that is not the object itself. */
  readonly pod?: string;
  readonly why: string;
}

const OTHER_WAITS = {
  cluster: form`waiting for the cluster: ${"why"}`,
  /** After a restart, for the render and the comparison. */
  resume: form`waiting to resume: ${"why"}`,
  /** One of Argo CD's. */
  unknown: form`waiting ${"what"}`,
};

const RENDER_WAITS = {
  source: form`waiting for an answer from ${"url"}`,
  /** `program` reads like "helm" or "parsing a.yaml". */
  program: form`waiting for ${"program"} to finish`,
  slot: form`waiting for other applications' renders, before ${"program"} can start`,
  memory: form`waiting for memory, which other large applications are using`,
};
/** What keeps a render, or its comparison, from ending. */
export type RenderWait = Filled<typeof RENDER_WAITS>;
export const writeRenderWait = (wait: RenderWait): string => `The render is ${writeForm(RENDER_WAITS, wait)}.`;

const DEPENDENCY = form`waiting for the application ${"name"}, which ${"state"}`;
const DEPENDENCY_STATES = {
  missing: form`does not exist`,
  uncompared: form`has not been compared yet`,
  syncing: form`is syncing`,
  behind: form`has yet to see the same commit`,
  unready: form`is ${"sync"} and ${"health"}`,
};
export type DependencyState = Filled<typeof DEPENDENCY_STATES>;
export const writeDependencyState = (state: DependencyState): string => writeForm(DEPENDENCY_STATES, state);

const WINDOWS = {
  wrong: form`The project "${"project"}" blocks ${"syncs"} sync, because one of its spec.syncWindows is wrong: ${"fault"}.`,
  endless: form`The project "${"project"}" blocks ${"syncs"} sync, with no end in sight: ${"causes"}.`,
  closed: form`The project "${"project"}" blocks ${"syncs"} sync until ${"until"}: ${"causes"}.`,
};
const BY_HAND = { allowed: " A sync by hand is allowed.", blocked: " To sync by hand, set manualSync on the window." };
const FOR_WINDOW = "waiting for a sync window. ";
export type ClosedWindow = Filled<typeof WINDOWS> & { readonly byHand?: keyof typeof BY_HAND };
export const writeWindow = (window: ClosedWindow): string =>
  writeForm(WINDOWS, window) + (window.byHand ? BY_HAND[window.byHand] : "");

function readWindow(text: string): ClosedWindow | undefined {
  const byHand = (["allowed", "blocked"] as const).find((each) => text.endsWith(BY_HAND[each]));
  const window = readForm(WINDOWS, byHand ? text.slice(0, -BY_HAND[byHand].length) : text);
  return window && { ...window, byHand };
}

const NEXT_TRY = form`Retry ${"count"} starts at ${"at"}, after ${"delay"}.`;
type NextTry = Parameters<typeof NEXT_TRY.write>[0];
export const writeNextTry = (next: NextTry): string => NEXT_TRY.write(next);

const TO_CONFIRM = "To confirm: ";
export const howToApprove = ({ metadata: { name, namespace } }: Application): string =>
  `${TO_CONFIRM}kubectl -n ${namespace} annotate --overwrite application ${name} ${ANNOTATION.deletionApproved}=$(date -u +%FT%TZ)`;

/** Why a task waits for a deletion: of its own object, of an earlier one of its name, or of another. */
export const DELETING = {
  itself: "being deleted",
  earlier: "the earlier one is being deleted",
  other: "is in its way",
};

const WAVE = /^waiting for (?:(\w+) )?wave (-?\d+): (.*?)(?:; and (\d+) more)?$/s;
const OBJECT = /^(hook )?(\S+) (\S+): (?:pod (\S+): )?(.*)$/s;
export const withPod = ({ pod, why }: Pick<ObjectWait, "pod" | "why">): string => (pod ? `pod ${pod}: ${why}` : why);

function readObjectWait(text: string): ObjectWait {
  const [, hook, kind = "", name = "", pod, why = text] = OBJECT.exec(text) ?? [];
  const isDeletion =
    why.startsWith(DELETING.itself) || why.startsWith(DELETING.earlier) || why.endsWith(DELETING.other);
  return { for: hook ? "hook" : isDeletion ? "deletion" : "health", kind, name, pod, why };
}

export function writeWait(wait: Wait): string {
  switch (wait.kind) {
    case "wave": {
      const objects = wait.objects.map(
        (each) => `${each.for === "hook" ? "hook " : ""}${each.kind} ${each.name}: ${withPod(each)}`,
      );
      const more = wait.more > 0 ? `; and ${wait.more} more` : "";
      return `waiting for ${wait.phase === "Sync" ? "" : `${wait.phase} `}wave ${wait.wave}: ${objects.join("; ")}${more}`;
    }
    case "confirmation":
      return `${wait.question} ${wait.how}`;
    case "retry":
      return wait.next ? `${wait.failure}\n${writeNextTry(wait.next)}` : wait.failure;
    case "window":
      return FOR_WINDOW + writeWindow(wait.window);
    case "application":
      return DEPENDENCY.write({ name: wait.name, state: writeDependencyState(wait.state) });
    default:
      return writeForm(OTHER_WAITS, wait);
  }
}

/** The wait that a condition, or the message of a running attempt, tells of. */
export function readWait(message = ""): Wait | undefined {
  const text = withoutCutNote(message);
  const asks = text.indexOf(TO_CONFIRM);
  if (asks >= 0) return { kind: "confirmation", question: text.slice(0, asks).trimEnd(), how: text.slice(asks) };
  const window = readWindow(text.replace(FOR_WINDOW, ""));
  if (window) return { kind: "window", window };
  const { name, state: words = "" } = DEPENDENCY.read(text) ?? {};
  const state = readForm(DEPENDENCY_STATES, words);
  if (name && state) return { kind: "application", name, state };
  const [, phase = "Sync", wave, list, more = 0] = WAVE.exec(text) ?? [];
  const objects = list?.split(/; (?=(?:hook )?[A-Z]\w* \S+: )/).map(readObjectWait);
  return objects
    ? { kind: "wave", phase, wave: Number(wave), objects, more: Number(more) }
    : readForm(OTHER_WAITS, text);
}

export function retryIn(message = ""): Extract<Wait, { kind: "retry" }> {
  const lines = withoutCutNote(message).split("\n");
  const next = NEXT_TRY.read(lines.at(-1) ?? "");
  return { kind: "retry", failure: (next ? lines.slice(0, -1) : lines).join("\n"), next };
}

/** What a stored operation waits for. Between attempts its phase stays Running, with `finishedAt` set. */
export const waitOf = (state: OperationState | undefined): Wait | undefined =>
  isUnderWay(state) ? (state.finishedAt ? retryIn : readWait)(state.message) : undefined;
