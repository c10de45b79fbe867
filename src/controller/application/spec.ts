import {
  type Application,
  checkApplication,
  type Json,
  jsonEqual,
  TercetError,
  type Warning,
} from "../../model/index.ts";
import { inputsOf } from "./inputs.ts";

/** The Application itself is at fault, not its repository or cluster. */
export class InvalidSpec extends TercetError {}

export interface CheckedSpec {
  /** As `inputsOf` gives them. */
  readonly inputs: unknown;
  /** Nothing where it is invalid. */
  readonly spec?: Application["spec"];
  readonly faults: readonly string[];
  readonly warnings: readonly Warning[];
}

/** Gives `known` itself for as long as that holds. */
export function checkSpec(application: Application, known: CheckedSpec | undefined): CheckedSpec {
  const inputs = inputsOf(application);
  if (known && jsonEqual(inputs, known.inputs)) return known;
  const { apiVersion, kind, metadata, spec } = application;
  const { application: valid, problems } = checkApplication({ apiVersion, kind, metadata, spec } as Json);
  const messages = (severity: string): string[] =>
    problems.filter((problem) => problem.severity === severity).map(({ message }) => message);
  const warnings = messages("warning").map((message) => ({ type: "SpecWarning", message }));
  return { inputs, spec: jsonEqual(valid?.spec, spec) ? spec : valid?.spec, faults: messages("error"), warnings };
}

/** The application with a spec that can be trusted to have its types. It throws an InvalidSpec. */
export function checked(application: Application, known: CheckedSpec | undefined): Application {
  const { spec, faults } = checkSpec(application, known);
  if (!spec) throw new InvalidSpec(faults.join("\n"));
  return { ...application, spec };
}
