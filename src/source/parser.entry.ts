// Parses one large input, so that the event loop of its parent stays free. It reads a line of JSON, and then the input.
import { buffer } from "node:stream/consumers";
import { serialize } from "node:v8";
import { aliasBudgetFor, problemOf } from "../model/index.ts";
import { type ManifestsRequest, parseManifests } from "./parse/manifests.ts";
import type { ParserReply } from "./parse/parser.ts";

function answer(input: Buffer): ParserReply {
  const end = input.indexOf("\n");
  const request = JSON.parse(input.toString("utf8", 0, end)) as ManifestsRequest;
  try {
    return { parsed: parseManifests(input.subarray(end + 1), request, aliasBudgetFor(request.limits)) };
  } catch (error) {
    const problem = problemOf(error);
    if (!problem) throw error;
    return { problem };
  }
}

process.stdout.write(serialize(answer(await buffer(process.stdin))));
