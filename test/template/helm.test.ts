// The evaluator beside Go's own, which Helm has with the same Sprig.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findProgram } from "../../src/platform/index.ts";
import { FUNCTIONS } from "../../src/template/functions/catalog.ts";
import { parseTemplate, renderTemplate, TemplateError } from "../../src/template/index.ts";
import { scratch } from "../support/scratch.ts";
import { CALLS, DATA, REFUSED } from "./calls.ts";
import { templates, yamlValues } from "./generated.ts";

const seed = Number(process.env.TERCET_FUZZ_SEED) || 1;

function ours(text: string, data = DATA) {
  try {
    return renderTemplate(parseTemplate(text), data, { missingKey: "zero", now: () => 1.8e12, random: randomBytes });
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
}

/** What each template gives, from one run of Helm. */
async function helms(texts: readonly string[], data = DATA) {
  const folder = scratch();
  mkdirSync(join(folder, "templates"));
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: c\nversion: 1.0.0\n");
  // Helm would drop the nulls of a values file, and "<no value>" from plain output.
  writeFileSync(join(folder, "data.json"), JSON.stringify(data));
  const lines = texts.map((text, index) => {
    writeFileSync(join(folder, `templates/_${index}.tpl`), text);
    return `r${index}: "{{ include "c/templates/_${index}.tpl" $data | b64enc }}"`;
  });
  writeFileSync(
    join(folder, "templates/all.yaml"),
    `{{ $data := .Files.Get "data.json" | mustFromJson }}\n${lines.join("\n")}`,
  );
  const options = { env: { HOME: folder, TZ: "UTC" }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)(findProgram("helm"), ["template", folder], options);
  return Array.from(stdout.matchAll(/^r\d+: "(.*)"$/gm), ([, result]) => Buffer.from(result, "base64").toString());
}

async function expectSame(texts: readonly string[], data = DATA) {
  const theirs = await helms(texts, data);
  const results = texts.map((text, index) => ({ text, ours: ours(text, data), helm: theirs[index] }));
  expect(results.filter((result) => result.ours !== result.helm)).toEqual([]);
}

const expectRefused = async (text: string) => {
  expect(ours(text), text).toBeInstanceOf(TemplateError);
  await expect(helms([text]), text).rejects.toThrow(/_0\.tpl|execution error/);
};

test("the table calls every function that Helm has too", () => {
  const called = new Set([...CALLS, ...REFUSED].join(" ").match(/\w+/g));
  expect(Object.keys(FUNCTIONS).filter((name) => !called.has(name))).toEqual(["normalize", "slugify"]);
});

test("each call gives what Go gives", async () => {
  // Forty in a file, since Helm takes its time over each.
  const files = Array.from({ length: Math.ceil(CALLS.length / 40) }, (_, index) =>
    CALLS.slice(40 * index, 40 * index + 40).map((call) => `{{ ${call} }}`),
  );
  const theirs = await helms(files.map((actions) => actions.join("<next>")));
  const expected = theirs.flatMap((output) => output.split("<next>"));
  const results = files.flat().map((text, index) => ({ text, ours: ours(text), helm: expected[index] }));
  expect(results.filter((result) => result.ours !== result.helm)).toEqual([]);
});

test("what Go refuses is refused", async () => {
  for (const text of REFUSED) await expectRefused(text);
});

test("generated templates give what Go gives, or fail in both", async () => {
  const texts = fc.sample(templates, { seed, numRuns: 600 });
  const sound = texts.filter((text) => typeof ours(text) === "string");
  expect(sound.length).toBeGreaterThan(250);
  await expectSame(sound);
  for (const text of texts.filter((other) => !sound.includes(other)).slice(0, 6)) await expectRefused(text);
});

test("toYaml writes the very text that Go writes", async () => {
  const values = fc.sample(yamlValues, { seed, numRuns: 300 });
  await expectSame(
    values.map((_, index) => `{{ index . ${index} | toYaml }}`),
    values,
  );
});
