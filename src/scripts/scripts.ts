import { asHealthStatus, type Health } from "../health/index.ts";
import {
  gvkOf,
  isSecret,
  type Json,
  type JsonObject,
  type KubeObject,
  type Limits,
  overLimit,
  type Path,
  stringAt,
  TercetError,
} from "../model/index.ts";
import { existingPaths, followPlainPath, parsePlainPath } from "./jq-paths.ts";
import type { Failure, Language } from "./protocol.ts";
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
    const output = await this.#lua("luaHealth", script, object, {}, limits);
    const shown = (text: string): string => shortened(safeText(text, script, object));
    if (output === null) return undefined;
    const given = stringAt(output, "status") ?? "";
    const status = asHealthStatus(given);
    if (!status)
      return { status: "Unknown", message: `The script gave "${shown(given)}", which is not a health status` };
    const message = shown(stringAt(output, "message") ?? "");
    return message ? { status, message } : { status };
  }

  /** What the script of an action, or of the discovery of actions, returns. Throws a TercetError if it fails. */
  luaAction(script: string, object: KubeObject, actionParams: JsonObject, limits: Limits): Promise<Json> {
    return this.#lua("luaAction", script, object, { actionParams }, limits);
  }

  async #lua(language: Language, script: string, obj: KubeObject, globals: JsonObject, limits: Limits): Promise<Json> {
    const result = await this.#queue.submit(language, script, { obj, ...globals }, limits);
    if ("output" in result) return result.output;
    if (!("detail" in result)) throw overrun("The script", result, limits);
    // A script can raise any number as its line, so only a short one is shown for a Secret.
    const { line, detail, failure } = result;
    const where = line === undefined || (isSecret(gvkOf(obj)) && line > 9999) ? "" : `line ${line}: `;
    throw new TercetError(shortened(where + (failure === "error" ? safeText(detail, script, obj) : detail)));
  }

  /** Fails the calls that still wait, and ends the worker. */
  close(): Promise<void> {
    return this.#queue.close();
  }
}

/** A script can cut up or decode a Secret's values, so only text that stands in the script itself is safe to show. */
const safeText = (text: string, script: string, object: KubeObject): string =>
  isSecret(gvkOf(object)) && !script.includes(text) ? WITHHELD : text;

const overrun = (subject: string, { failure }: Failure, limits: Limits): TercetError =>
  failure === "time"
    ? overLimit(`${subject}: its running time`, limits, "scriptSeconds")
    : overLimit(`${subject}: its memory`, limits, "scriptBytes");

const shortened = (text: string): string => (text.length > MESSAGE_LENGTH ? `${text.slice(0, MESSAGE_LENGTH)}…` : text);
