import { deserialize } from "node:v8";
import { aliasBudgetFor, type Problem, TercetError } from "../../model/index.ts";
import { type RunOptions, sideEntry } from "../../platform/index.ts";
import { type ManifestsRequest, type Parsed, parseManifests } from "./manifests.ts";

export type ParserReply = { readonly parsed: Parsed } | { readonly problem: Problem };

/** Runs Node with these arguments, and gives its output. */
export type RunNode = (args: readonly string[], input: NonNullable<RunOptions["input"]>) => Promise<Buffer>;

/** What is parsed in about 50 ms. For less, a process costs more than it saves. */
export const LARGE_BYTES = 256 * 1024;
/** Text that an alias repeats is only copied, which is ten times as fast as parsing it. */
const FEW_ALIASES = { nodes: 50_000, characters: 10 * LARGE_BYTES };

/** Nothing where its aliases make a large input of a small one. */
function parseHere(content: Buffer, request: ManifestsRequest): Parsed | undefined {
  const whole = aliasBudgetFor(request.limits);
  const nodes = Math.min(whole.nodes, FEW_ALIASES.nodes);
  const aliases = { nodes, characters: Math.min(whole.characters, FEW_ALIASES.characters) };
  try {
    return parseManifests(content, request, aliases);
  } catch (error) {
    if (aliases.nodes < 0 || aliases.characters < 0) return undefined;
    throw error;
  }
}

/** A large input is parsed by a process of its own. Unlike a thread, that can run out of memory alone, and gives all of it back. */
export async function parse(content: Buffer, request: ManifestsRequest, runNode: RunNode): Promise<Parsed> {
  const parsed = content.length < LARGE_BYTES && parseHere(content, request);
  if (parsed) return parsed;
  const { path, execArgv } = sideEntry("source", "parser");
  const input = Buffer.concat([Buffer.from(`${JSON.stringify(request)}\n`), content]);
  const reply = deserialize(await runNode([...execArgv, path], input)) as ParserReply;
  if ("parsed" in reply) return reply.parsed;
  const { cause, ...options } = reply.problem;
  throw new TercetError(cause, options);
}
