import { asHealthStatus, type Health } from "../health/index.ts";
import {
  gvkOf,
  isSecret,
  type Json,
  type KubeObject,
  type Limits,
  overLimit,
  type Path,
  stringAt,
  TercetError,
} from "../model/index.ts";
import { existingPaths, followPlainPath, parsePlainPath } from "./jq-paths.ts";
import type { Failure } from "./protocol.ts";
import { ScriptQueue } from "./queue.ts";

/** What a script says ends up in an Application's status, which has to stay small. */
const MESSAGE_LENGTH = 1000;
const WITHHELD = "(text withheld, as it may quote the Secret)";

/** Runs users' jq and Lua, with no files, network or environment and within the limits on time and memory. */
export class Scripts {
  readonly #queue = new ScriptQueue();

  /** For each value, the paths that `del(expression)` would remove. A run-time error on a value gives it none. */
  async jqPaths(expression: string, values: readonly Json[], limits: Limits): Promise<Path[][]> {
    const steps = parsePlainPath(expression);
    if (steps) return values.map((value) => existingPaths(value, followPlainPath(steps, value)));
    const pathsIn = async (value: Json): Promise<Path[]> => {
      const result = await this.#queue.submit("jq", expression, value, limits);
      if ("output" in result) return existingPaths(value, result.output);
      const subject = `The jq expression \`${expression.trim()}\``;
      if (!("detail" in result)) throw overrun(subject, result, limits);
      if (result.failure === "syntax") throw new TercetError(`${subject} is not valid: ${result.detail}.`);
      throw new TercetError(
        `${subject} could not be run to its end${result.failure === "worker" ? `: ${result.detail}` : ""}.`,
      );
    };
    return Promise.all(values.map(pathsIn));
  }

  /** A health script's verdict, or nothing if it gives no status. Throws a TercetError if the script fails. */
  async luaHealth(script: string, object: KubeObject, limits: Limits): Promise<Health | undefined> {
    const result = await this.#queue.submit("lua", script, object, limits);
    const hidden = isSecret(gvkOf(object));
    // A script can cut up or decode a Secret's values, so only text that stands in the script itself is safe to show.
    const safe = (text: string): string => (hidden && !script.includes(text) ? WITHHELD : text);
    const shown = (text: string): string => shortened(safe(text));
    if ("failure" in result) {
      if (!("detail" in result)) throw overrun("The script", result, limits);
      // A script can raise any number as its line, so only a short one is shown for a Secret.
      const where = result.line === undefined || (hidden && result.line > 9999) ? "" : `line ${result.line}: `;
      throw new TercetError(shortened(where + (result.failure === "error" ? safe(result.detail) : result.detail)));
    }
    if (result.output === null) return undefined;
    const given = stringAt(result.output, "status") ?? "";
    const status = asHealthStatus(given);
    if (!status)
      return { status: "Unknown", message: `The script gave "${shown(given)}", which is not a health status` };
    const message = shown(stringAt(result.output, "message") ?? "");
    return message ? { status, message } : { status };
  }

  /** Fails the calls that still wait, and ends the worker. */
  close(): Promise<void> {
    return this.#queue.close();
  }
}

const overrun = (subject: string, { failure }: Failure, limits: Limits): TercetError =>
  failure === "time"
    ? overLimit(`${subject}: its running time`, limits, "scriptSeconds")
    : overLimit(`${subject}: its memory`, limits, "scriptBytes");

const shortened = (text: string): string => (text.length > MESSAGE_LENGTH ? `${text.slice(0, MESSAGE_LENGTH)}…` : text);
