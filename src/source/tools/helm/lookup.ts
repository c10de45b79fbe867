// Helm never gets a way to the cluster. Each `lookup` in a chart becomes a question to a template that holds the answers
// so far, and that fails with any other question. That one is answered here, and Helm runs again.
import {
  applicationOptions,
  isObject,
  type Json,
  mapStrings,
  objectsAt,
  secretValuesOf,
  stringsAt,
  TercetError,
  tryParseJson,
} from "../../../model/index.ts";
import type { Job } from "../../render/job.ts";
import { ProgramRefusal } from "../../render/program-errors.ts";
import { objectsOf, partOf } from "../../render/output.ts";
import { type Render, rewriteScratch } from "./rewrite.ts";
import { withStandIns } from "./stand-ins.ts";

const MOST_LOOKUPS = 100;
const QUESTION = /tercet-lookup\(([\w+/=]+)\)/;
/** A template can only print, so it hands the answer back through a map. JSON would turn integers into floats. */
const CALL = new Map([
  ["lookup", { head: "list", tail: " | list ($tercet := dict) | include `tercet.lookup` | get $tercet" }],
]);

/** A value as an expression of Go's templates. */
function literal(value: Json | undefined): string {
  if (Array.isArray(value)) return `(list ${value.map(literal).join(" ")})`;
  if (isObject(value)) return `(dict ${Object.entries(value).flat().map(literal).join(" ")})`;
  if (typeof value === "string") return JSON.stringify(value).replaceAll("{", "\\x7b");
  return value === null || value === undefined ? "nil" : String(value);
}

function helpers(answers: ReadonlyMap<string, Json>): string {
  const known = [...answers].map(
    ([question, answer]) =>
      `{{ else if eq $question "${question}" }}{{ $_ := set (first .) "found" ${literal(answer)} }}`,
  );
  const unknown = '{{ else }}{{ fail (printf "tercet-lookup(%s)" $question) }}';
  return `{{- define "tercet.lookup" }}{{ $question := last . | toJson | b64enc }}{{ if false }}${known.join("")}${unknown}{{ end }}found{{ end -}}`;
}

/** Beyond the destination's namespace a chart finds nothing, as it does without the annotation. */
async function answer(job: Job, question: string): Promise<Json> {
  const asked = tryParseJson(Buffer.from(question, "base64").toString());
  const [apiVersion = "", kind = "", namespace, name = "", ...more] = stringsAt({ asked }, "asked");
  if (!Array.isArray(asked) || asked.length !== 4 || more.length > 0 || asked.some((each) => typeof each !== "string"))
    throw new TercetError("The chart calls lookup with other than four strings: apiVersion, kind, namespace and name.");
  if (!namespace || namespace !== job.input.request.application.spec.destination.namespace) return {};
  const found = await job.readDestination({ apiVersion, kind, name });
  if (kind === "Secret") job.decrypted.add([found, ...objectsAt(found, "items")].flatMap(secretValuesOf));
  return found ?? {};
}

/** Gives the charts in the scratch a working `lookup`, if the Application asks for that. */
export async function withLookups(job: Job, charts: readonly string[], render: Render): Promise<Render> {
  if (charts.length === 0 || !applicationOptions(job.input.request.application).helmLookup) return render;
  const originals = new Map<string, string>();
  const isChart = (name: string): boolean => [...charts, "values"].some((folder) => name.startsWith(`${folder}/`));
  const change = (text: string): string => (/\blookup\b/.test(text) ? withStandIns(text, originals, CALL) : text);
  if ((await rewriteScratch(job, change, isChart)).size === 0) return render;
  // A chart may pass such text on without evaluating it.
  const restored = (text: string): string =>
    text.includes("$tercet")
      ? [...originals].reduce((rest, [call, was]) => rest.replaceAll(call, () => was), text)
      : text;
  const [scratch, answers] = [await job.scratch(), new Map<string, Json>()];
  return async (rewrite) => {
    for (;;) {
      for (const chart of charts) await scratch.write(`${chart}/templates/_tercet-lookup.tpl`, helpers(answers));
      try {
        return await partOf(mapStrings(await objectsOf([await render(rewrite)]), restored));
      } catch (error) {
        const question = error instanceof ProgramRefusal ? QUESTION.exec(error.stderr())?.[1] : undefined;
        if (!question || answers.has(question)) throw error;
        if (answers.size === MOST_LOOKUPS)
          throw new TercetError(
            `The chart makes more than ${MOST_LOOKUPS} different lookups. Have it list a kind once.`,
          );
        answers.set(question, await answer(job, question));
      }
    }
  };
}
