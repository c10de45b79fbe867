import {
  type ApplicationSet,
  checkApplicationSet,
  type Json,
  type JsonObject,
  messageOf,
  stringAt,
  TercetError,
} from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import { layered, renderApplication } from "./application.ts";
import { kindsOf, runGenerator } from "./generators/run.ts";
import { checkCount } from "./generators/scope.ts";
import { Renderer } from "./renderer.ts";
import type { GeneratedApplication, Generation, GeneratorInputs, Origin } from "./types.ts";

type Reason = "ApplicationGenerationFromParamsError" | "RenderTemplateParamsError";

/** Nothing is known of what the set makes, so nothing may be written or deleted. `reason` is its condition's. */
export class GenerationError extends TercetError {
  readonly reason: Reason;

  constructor(reason: Reason, message: string, cause?: unknown) {
    super(message, { cause });
    this.reason = reason;
  }
}

const MOST_FAULTS = 3;

/** Such as `apps/web and north`. */
export const describeOrigins = (origins: readonly Origin[]): string =>
  someOf(
    origins.map(({ item }) => item),
    " and ",
    4,
  );

async function generateChecked(set: ApplicationSet, inputs: GeneratorInputs): Promise<GeneratedApplication[]> {
  const context = { set, inputs, renderer: new Renderer(set, inputs), limits: inputs.settings.limits };
  const generated: GeneratedApplication[] = [];
  const faults: { message: string; cause: unknown }[] = [];
  const base = { metadata: {}, spec: {}, ...set.spec.template } as JsonObject;
  for (const [index, entry] of set.spec.generators.entries()) {
    for (const kind of kindsOf(entry)) {
      const template = layered((entry[kind]?.template ?? {}) as JsonObject, base);
      const project = stringAt(template, "spec", "project") || "default";
      const found = await runGenerator(entry, kind, { ...context, project, path: ["spec", "generators", index] });
      checkCount(context, generated.length + found.length);
      for (const each of found) {
        // A template that runs into its budget would do so for each of them.
        if (faults.length >= MOST_FAULTS) break;
        await inputs.pause();
        try {
          generated.push({ ...each, ...renderApplication(context, template, each.parameters) });
        } catch (cause) {
          faults.push({ message: `For ${describeOrigins(each.origins)}: ${messageOf(cause)}`, cause });
        }
      }
    }
  }
  if (faults.length === 0) return generated;
  const message = faults.map((fault) => fault.message).join("\n");
  throw new GenerationError("RenderTemplateParamsError", message, faults[0]?.cause);
}

/** All the Applications that a set makes, or a `GenerationError`. The set is checked first, and needs its namespace. */
export async function generate(written: ApplicationSet, inputs: GeneratorInputs): Promise<Generation> {
  const { set, problems } = checkApplicationSet({ ...written, status: undefined } as unknown as Json);
  const messages = (severity: string): string[] =>
    problems.flatMap((problem) => (problem.severity === severity ? problem.message : []));
  if (!set) throw new GenerationError("ApplicationGenerationFromParamsError", someOf(messages("error"), "\n", 5));
  try {
    const nameOf = ({ application }: GeneratedApplication): string => application.metadata.name;
    const applications = (await generateChecked(set, inputs)).sort(
      (a, b) => Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)),
    );
    return { applications, warnings: messages("warning") };
  } catch (error) {
    if (error instanceof GenerationError) throw error;
    throw new GenerationError("ApplicationGenerationFromParamsError", messageOf(error), error);
  }
}
