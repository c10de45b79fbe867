// How the failure of a render's program is put into words.
import { type Limits, overLimit, TercetError } from "../../model/index.ts";
import type { RunResult } from "../../platform/index.ts";
import { noRoom } from "./memory.ts";
import type { Program } from "./programs.ts";

const MOST_MESSAGE_CHARACTERS = 3000;

/** A program ran to its end and refused its input, as it would again. */
export class ProgramRefusal extends TercetError {
  /** What it said, unmasked. A function, so that no log can print it. */
  readonly stderr: () => string;

  constructor(message: string, stderr = "") {
    super(message);
    this.stderr = () => stderr;
  }
}

/** Why a program did not run to its end. `memoryBytes` is what all renders have between them. */
export function cutShort(
  { name, path }: Program,
  ended: RunResult["ended"],
  limits: Limits,
  memoryBytes: number,
): Error {
  if (ended === "timeout") return overLimit(`The time that ${name} takes`, limits, "renderSeconds");
  if (ended === "too-much-output") return overLimit(`The output of ${name}`, limits, "renderBytes");
  if (ended === "too-much-memory") return overLimit(`The memory that ${name} takes`, limits, "renderMemoryBytes");
  if (ended === "no-room") return noRoom(`Beside the other renders, ${name} takes more`, memoryBytes);
  return new TercetError(`${name} could not be run. Check that ${path} works.`);
}

/** Replaces the paths of a scratch by the names that the user knows. */
export function withUsersNames(stderr: string, root: string, shownAs: ReadonlyMap<string, string>): string {
  let text = stderr.replaceAll(`${root}/repo/`, "").replaceAll(`${root}/repo`, ".");
  text = text.replaceAll(`${root}/`, "").replaceAll(root, ".");
  for (const [path, name] of shownAs) text = text.replaceAll(path, () => name);
  return text;
}

/** Programs give the cause last. */
export const endOf = (text: string): string =>
  text.length > MOST_MESSAGE_CHARACTERS ? `...${text.slice(-MOST_MESSAGE_CHARACTERS)}` : text;
