import { counted } from "../../views/index.ts";
import { checkFile, fileLabel, problemLine } from "../application-file.ts";

export interface ValidateFlags {
  readonly file: readonly string[];
  readonly strict?: boolean;
}

export async function validate(flags: ValidateFlags): Promise<void> {
  for (const path of flags.file) {
    const { applications, sets, problems } = await checkFile(path, { sets: true });
    const errors = problems.filter(({ severity }) => severity === "error").length;
    const warnings = problems.length - errors;
    const valid = Object.entries({ Application: applications, ApplicationSet: sets }).flatMap(([kind, { length }]) =>
      length > 0 ? counted(length, `valid ${kind}`) : [],
    );
    const verdict = errors > 0 ? counted(errors, "error") : valid.join(", ");
    const summary = `${fileLabel(path)}: ${verdict}${warnings > 0 ? `, ${counted(warnings, "warning")}` : ""}`;
    process.stdout.write(`${[...problems.map((problem) => problemLine(path, problem)), summary].join("\n")}\n`);
    if (errors > 0 || (flags.strict && warnings > 0)) process.exitCode = 1;
  }
}
