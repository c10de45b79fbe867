import { type JsonObject, stringAt } from "../../model/index.ts";
import { withFloats } from "../../template/index.ts";
import type { HostQuestion, ParameterSet } from "../types.ts";
import { inSyntax, type Scope, withValues } from "./scope.ts";

function itemOf(kind: HostQuestion["kind"], parameters: JsonObject, index: number): string {
  const text = (key: string): string => stringAt(parameters, key) ?? "";
  if (kind === "pullRequest") return `pull request ${text("number")}`;
  if (kind === "scmProvider") return `${text("organization")}/${text("repository")}, branch ${text("branch")}`;
  return `result ${index + 1}`;
}

export async function hostParameters(question: HostQuestion, scope: Scope): Promise<ParameterSet[]> {
  const { kind, generator } = question;
  // Without what does not change the answer, so that a matrix asks once.
  const asked = { kind, generator: { ...generator, values: undefined, template: undefined } } as HostQuestion;
  return (await scope.inputs.ask(asked)).map((answer, index) => ({
    parameters: withValues(scope, inSyntax(scope, kind === "plugin" ? withFloats(answer) : answer), generator.values),
    origins: [{ generator: kind, path: scope.path, item: itemOf(kind, answer, index) }],
  }));
}
